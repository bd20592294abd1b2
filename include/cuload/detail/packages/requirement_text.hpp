// The words that requirements and markers are made of: names, comparisons and versions.
#pragma once

#include <optional>

#include <cuload/detail/base/constraint.hpp>

CULOAD_BEGIN_DETAIL

/// The form in which PEP 503 compares names: lower case, with one '-' for each run of "-_.".
inline std::string canonical_name(string_view name) {
  std::string canonical;
  for (const char c : name) {
    const bool is_punctuation = c == '-' || c == '_' || c == '.';
    if (!is_punctuation) {
      canonical += lower(c);
    } else if (!ends_with(canonical, "-")) {
      canonical += '-';
    }
  }
  return canonical;
}

/// What is left of a line. Each function skips blanks, and then removes what it has matched.
struct requirement_text {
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
    requirement_text ahead = *this;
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

enum class comparison {
  same_text,
  equal,
  unequal,
  compatible,
  at_least,
  at_most,
  greater,
  less,
  // In markers only.
  within,
  not_within,
};

inline std::optional<comparison> take_comparison(requirement_text& text) {
  struct spelling {
    string_view token;
    comparison meaning;
  };
  // Each comes before those that it starts with.
  static constexpr spelling spellings[] = {
      {"===", comparison::same_text}, {"==", comparison::equal},    {"!=", comparison::unequal},
      {"~=", comparison::compatible}, {">=", comparison::at_least}, {"<=", comparison::at_most},
      {">", comparison::greater},     {"<", comparison::less},
  };
  for (const spelling& known : spellings) {
    if (text.take(known.token)) return known.meaning;
  }
  return std::nullopt;
}

constexpr answer answer_of(bool is_true) { return is_true ? answer::yes : answer::no; }

/// One comparison of PEP 440, such as ">=12.1" or "==12.*".
struct version_clause {
  comparison relation;
  std::string operand;
};

/// Compares the first `count` numbers, as strcmp would. One that is absent is 0.
constexpr int compare_numbers(const version& a, const version& b, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const int difference = (std::max)(a[i], 0) - (std::max)(b[i], 0);
    if (difference != 0) return difference;
  }
  return 0;
}

constexpr std::size_t count_of_numbers(const version& release) {
  std::size_t count = 0;
  while (release[count] >= 0) ++count;
  return count;
}

/// Whether the version `found` meets a clause. Unknown unless both are plain numbers with dots: a
/// pre-release, an epoch or a local version is not compared.
inline answer meets(string_view found, const version_clause& clause) {
  constexpr string_view wildcard = ".*";
  constexpr std::size_t all_numbers = 4;
  string_view operand = clause.operand;
  const bool has_wildcard = ends_with(operand, wildcard);
  if (has_wildcard) operand.remove_suffix(wildcard.size());
  const version release = version::parse(found);
  const version bound = version::parse(operand);
  if (!release.known() || !bound.known()) return answer::unknown;

  const std::size_t stated = count_of_numbers(bound);
  const int order = compare_numbers(release, bound, has_wildcard ? stated : all_numbers);
  if (clause.relation == comparison::equal) return answer_of(order == 0);
  if (clause.relation == comparison::unequal) return answer_of(order != 0);
  if (has_wildcard) return answer::unknown;
  switch (clause.relation) {
    case comparison::same_text: return answer_of(found == operand);
    case comparison::at_least: return answer_of(order >= 0);
    case comparison::at_most: return answer_of(order <= 0);
    case comparison::greater: return answer_of(order > 0);
    case comparison::less: return answer_of(order < 0);
    case comparison::compatible:
      if (stated < 2) return answer::unknown;
      return answer_of(order >= 0 && compare_numbers(release, bound, stated - 1) == 0);
    default: return answer::unknown;
  }
}

CULOAD_END_DETAIL
