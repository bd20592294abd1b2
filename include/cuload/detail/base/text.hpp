// Small string tools.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <cuload/version.hpp>

CULOAD_BEGIN_DETAIL

using std::string_view;
using strings = std::vector<std::string>;
inline constexpr std::size_t npos = string_view::npos;

/// A size from a file, limited to one that fits in memory.
constexpr std::size_t at_most(std::uint64_t size, std::size_t limit) {
  return size < limit ? static_cast<std::size_t>(size) : limit;
}

/// An argument of `cat`. It is trivial, which keeps the code for a message small.
struct piece {
  piece(const char* value) : text(value) {}
  piece(string_view value) : text(value) {}
  piece(const std::string& value) : text(value) {}
  piece(const version& value) : release(&value) {}
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  piece(T value) : number(static_cast<long long>(value)), is_number(true) {}

  string_view text;
  const version* release = nullptr;
  long long number = 0;
  bool is_number = false;
};

/// Joins text, numbers and versions: cat({"CUDA ", 12}).
inline std::string cat(std::initializer_list<piece> pieces) {
  std::size_t size = 0;
  for (const piece& part : pieces) size += part.text.size();
  std::string out;
  out.reserve(size);
  for (const piece& part : pieces) {
    if (part.is_number) out += std::to_string(part.number);
    if (part.release) out += part.release->str();
    if (!part.text.empty()) out += part.text;
  }
  return out;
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
inline std::vector<string_view> split(string_view text, string_view separators) {
  std::vector<string_view> pieces;
  while (!text.empty()) {
    const string_view part = take_until(text, separators);
    if (!part.empty()) pieces.push_back(part);
  }
  return pieces;
}

/// Splits a list of directories as ld.so does. An empty entry is kept, since it stands for the
/// working directory; an empty list has none.
inline std::vector<string_view> search_path_entries(string_view list, string_view separators) {
  std::vector<string_view> entries;
  const bool last_is_empty = !list.empty() && separators.find(list.back()) != npos;
  while (!list.empty()) entries.push_back(take_until(list, separators));
  if (last_is_empty) entries.push_back(list);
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
inline std::vector<string_view> lines(string_view text) {
  std::vector<string_view> found;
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

inline std::string join(const strings& items, string_view separator) {
  std::string out;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i != 0) out += separator;
    out += items[i];
  }
  return out;
}

inline bool contains(const strings& items, string_view item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

inline void add_once(strings& items, string_view item) {
  if (!contains(items, item)) items.emplace_back(item);
}

/// `text` with every `from` replaced. `from` must not be empty.
inline std::string replaced(string_view text, string_view from, string_view to) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = text.find(from); at != npos; at = text.find(from)) {
    out += text.substr(0, at);
    out += to;
    text.remove_prefix(at + from.size());
  }
  out += text;
  return out;
}

constexpr char lower(char c) { return is_upper_case(c) ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string lower(string_view text) {
  std::string out(text);
  for (char& c : out) c = lower(c);
  return out;
}

constexpr bool equal_ignoring_case(string_view a, string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (lower(a[i]) != lower(b[i])) return false;
  }
  return true;
}

/// The spelling that names a library or a package: lower case, with '_' for '-'.
inline std::string normalised(string_view name) {
  std::string out = lower(name);
  std::replace(out.begin(), out.end(), '-', '_');
  return out;
}

/// As part of a variable's name: upper case, with '_' for all that is no letter or digit.
inline std::string shouted(string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (is_lower_case(c)) c = static_cast<char>(c - 'a' + 'A');
    if (!is_upper_case(c) && !is_digit(c)) c = '_';
  }
  return out;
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
