// Small string tools.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "algorithms.hpp"
#include "optional.hpp"
#include "string.hpp"

CULOAD_BEGIN_DETAIL

/// A size from a file, limited to one that fits in memory.
constexpr std::size_t at_most(std::uint64_t size, std::size_t limit) {
  return size < limit ? static_cast<std::size_t>(size) : limit;
}

constexpr bool starts_with(string_view text, string_view prefix) {
  if (prefix.empty()) return true;
  // Names such as libraries' tend to start alike, so the last character is the quickest test.
  if (text.size() < prefix.size() || text[prefix.size() - 1] != prefix.back()) return false;
  return string_view(text.data(), prefix.size()) == prefix;
}

constexpr bool ends_with(string_view text, string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

constexpr bool contains(string_view text, string_view part) { return text.find(part) != npos; }

/// Whether every character of `text` is one of `allowed`.
constexpr bool only(string_view text, string_view allowed) {
  return text.find_first_not_of(allowed) == npos;
}

// Unlike those of <cctype>, these do not depend on the locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower_case(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper_case(char c) { return c >= 'A' && c <= 'Z'; }

inline constexpr string_view digits = "0123456789";
inline constexpr string_view dotted = "0123456789.";

/// The longest start of `text` that is made of `allowed`.
constexpr string_view leading(string_view text, string_view allowed) {
  return text.substr(0, text.find_first_not_of(allowed));
}

/// What precedes the first `end`; all of `text` if there is none.
constexpr string_view text_before(string_view text, char end) {
  return text.substr(0, text.find(end));
}

/// What follows the first `marker`; empty if there is none.
constexpr string_view after(string_view text, string_view marker) {
  const std::size_t at = text.find(marker);
  if (at == npos) return {};
  return text.substr(at + marker.size());
}

constexpr string_view trim(string_view text, string_view blanks = " \t\r\n") {
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == npos) return {};
  const std::size_t last = text.find_last_not_of(blanks);
  return text.substr(first, last - first + 1);
}

/// The version that `text` starts with, such as the 2.26.2 of "2.26.2.post1".
constexpr version leading_version(string_view text) {
  return version::parse(trim(leading(text, dotted), "."));
}

/// The number that `text` starts with, after blanks; 0 if there is none.
constexpr std::uint64_t leading_number(string_view text) {
  constexpr std::size_t most_digits = 19;  // more could overflow
  std::uint64_t value = 0;
  for (const char c : leading(trim(text), digits).substr(0, most_digits)) {
    value = value * 10 + static_cast<unsigned>(c - '0');
  }
  return value;
}

/// Removes from `text` all up to the first of the `separators`, and that too. Returns what preceded
/// it.
constexpr string_view take_until(string_view& text, string_view separators) {
  // find_first_of makes a call for each character.
  const std::size_t end =
      separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
  const string_view taken = text.substr(0, end);
  text.remove_prefix((std::min)(taken.size() + 1, text.size()));
  return taken;
}

/// The non-empty pieces between any of the `separators`.
inline vector<string_view> split(string_view text, string_view separators) {
  vector<string_view> pieces;
  while (!text.empty()) {
    const string_view part = take_until(text, separators);
    if (!part.empty()) pieces.push_back(part);
  }
  return pieces;
}

/// Splits a list of directories as ld.so does. An empty entry is kept, since it stands for the
/// working directory; an empty list has none.
template <class Visit>
void for_each_entry(string_view list, string_view separators, Visit visit) {
  const bool last_is_empty = !list.empty() && separators.find(list.back()) != npos;
  while (!list.empty()) visit(take_until(list, separators));
  if (last_is_empty) visit(list);
}

inline strings search_path_entries(string_view list, string_view separators) {
  strings entries;
  for_each_entry(list, separators, [&](string_view entry) { entries.push_back(entry); });
  return entries;
}

constexpr string_view without_byte_order_mark(string_view text) {
  constexpr string_view mark = "\xEF\xBB\xBF";
  return starts_with(text, mark) ? text.substr(mark.size()) : text;
}

/// Gives the non-empty lines of a text file one by one, whatever its line ends and byte-order mark.
class line_reader {
 public:
  explicit constexpr line_reader(string_view text) : rest_(without_byte_order_mark(text)) {}

  /// Empty after the last.
  constexpr string_view next() {
    // Two searches for one character are much faster than one search for either.
    string_view line;
    while (line.empty() && !(before_line_feed_.empty() && rest_.empty())) {
      if (before_line_feed_.empty()) before_line_feed_ = take_until(rest_, "\n");
      line = take_until(before_line_feed_, "\r");
    }
    return line;
  }

 private:
  string_view before_line_feed_;
  string_view rest_;
};

/// The same, all at once.
inline vector<string_view> lines(string_view text) {
  vector<string_view> found;
  line_reader reader(text);
  for (string_view line = reader.next(); !line.empty(); line = reader.next()) found.push_back(line);
  return found;
}

/// Whether `word` is one of the space-separated `words`.
constexpr bool has_word(string_view words, string_view word) {
  if (word.empty()) return false;
  for (std::size_t at = words.find(word); at != npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    const bool starts_word = at == 0 || words[at - 1] == ' ';
    const bool ends_word = end == words.size() || words[end] == ' ';
    if (starts_word && ends_word) return true;
  }
  return false;
}

inline string join(span<string> items, string_view separator) {
  string_builder out;
  for (const string& item : items) {
    if (&item != items.begin()) out += separator;
    out += item;
  }
  return out.finish();
}

inline bool contains(span<string> items, string_view item) { return has_item(items, item); }

inline void add_once(strings& items, string_view item) {
  if (!contains(items, item)) items.push_back(item);
}

/// `text` with every `from` replaced. `from` must not be empty.
inline string replaced(string_view text, string_view from, string_view to) {
  string_builder out;
  for (std::size_t at = text.find(from); at != npos; at = text.find(from)) {
    out += text.substr(0, at);
    out += to;
    text.remove_prefix(at + from.size());
  }
  out += text;
  return out.finish();
}

constexpr char lower(char c) { return is_upper_case(c) ? static_cast<char>(c - 'A' + 'a') : c; }

/// `text`, with `convert` applied to each character.
inline string converted(string_view text, char (*convert)(char)) {
  string_builder out;
  char* next = out.append_room(text.size());
  for (const char c : text) *next++ = convert(c);
  return out.finish();
}

inline string lower(string_view text) {
  return converted(text, [](char c) { return lower(c); });
}

constexpr bool equal_ignoring_case(string_view a, string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (lower(a[i]) != lower(b[i])) return false;
  }
  return true;
}

/// The spelling that names a library or a package: lower case, with '_' for '-'.
inline string normalised(string_view name) {
  return converted(name, [](char c) { return c == '-' ? '_' : lower(c); });
}

/// As part of a variable's name: upper case, with '_' for all that is no letter or digit.
inline string to_env_name(string_view text) {
  return converted(text, [](char c) {
    if (is_lower_case(c)) return static_cast<char>(c - 'a' + 'A');
    return is_upper_case(c) || is_digit(c) ? c : '_';
  });
}

/// Orders two runs of digits by value, however long they are. Leading zeros make a run greater.
constexpr bool number_less(string_view a, string_view b) {
  if (a.size() != b.size()) return a.size() < b.size();
  return a < b;
}

/// Orders names as people do: "cuda-9.2" comes before "cuda-12.1".
constexpr bool natural_less(string_view a, string_view b) {
  while (!a.empty() && !b.empty()) {
    std::size_t equal_length = 1;
    if (is_digit(a[0]) && is_digit(b[0])) {
      const string_view number_a = leading(a, digits);
      const string_view number_b = leading(b, digits);
      if (number_a != number_b) return number_less(number_a, number_b);
      equal_length = number_a.size();
    } else if (a[0] != b[0]) {
      return a[0] < b[0];
    }
    a.remove_prefix(equal_length);
    b.remove_prefix(equal_length);
  }
  return a.size() < b.size();
}

CULOAD_END_DETAIL
