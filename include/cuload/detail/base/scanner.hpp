// Reads a line word by word.
#pragma once

#include "text.hpp"

CULOAD_BEGIN_DETAIL

/// What is left of a line. Each function skips blanks, and then removes what it has matched.
struct scanner {
  string_view rest;

  bool at_end() {
    skip_blanks();
    return rest.empty();
  }

  bool take(string_view token) {
    skip_blanks();
    if (!starts_with(rest, token)) return false;
    rest.remove_prefix(token.size());
    return true;
  }

  /// A run of letters, digits and `punctuation`.
  string_view take_word(string_view punctuation) {
    skip_blanks();
    std::size_t length = 0;
    for (const char c : rest) {
      if (!is_lower_case(lower(c)) && !is_digit(c) && punctuation.find(c) == npos) break;
      ++length;
    }
    return take_first(length);
  }

  /// Unlike `take`, this does not match the start of a longer word.
  bool take_keyword(string_view keyword) {
    scanner ahead = *this;
    if (ahead.take_word("_") != keyword) return false;
    *this = ahead;
    return true;
  }

  string_view take_until_blank() {
    skip_blanks();
    return take_first(rest.find_first_of(blanks));
  }

 private:
  static constexpr string_view blanks = " \t";

  void skip_blanks() { rest.remove_prefix(leading(rest, blanks).size()); }

  string_view take_first(std::size_t length) {
    const string_view taken = rest.substr(0, length);
    rest.remove_prefix(taken.size());
    return taken;
  }
};

CULOAD_END_DETAIL
