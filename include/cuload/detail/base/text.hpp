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
  return text.substr(0, prefix.size()) == prefix;
}

constexpr bool ends_with(string_view text, string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

constexpr bool contains(string_view text, string_view part) { return text.find(part) != npos; }

constexpr bool only(string_view text, string_view allowed) {
  return text.find_first_not_of(allowed) == npos;
}

inline constexpr string_view digits = "0123456789";
inline constexpr string_view dotted = "0123456789.";

/// The longest start of `text` that is made of `allowed`.
constexpr string_view leading(string_view text, string_view allowed) {
  return text.substr(0, text.find_first_not_of(allowed));
}

/// What follows the first `marker`; empty if there is none.
constexpr string_view after(string_view text, string_view marker) {
  const std::size_t at = text.find(marker);
  return at == npos ? string_view{} : text.substr(at + marker.size());
}

constexpr string_view trim(string_view text, string_view blanks = " \t\r\n") {
  const std::size_t first = text.find_first_not_of(blanks);
  return first == npos ? string_view{}
                       : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

/// The version that `text` starts with, such as the 2.26.2 of "2.26.2.post1".
constexpr version leading_version(string_view text) {
  return version::parse(trim(leading(text, dotted), "."));
}

/// The number that `text` starts with, after blanks; 0 if there is none.
constexpr std::uint64_t leading_number(string_view text) {
  std::uint64_t value = 0;
  for (const char c : leading(trim(text), digits).substr(0, 19)) {
    value = value * 10 + static_cast<unsigned>(c - '0');
  }
  return value;
}

/// The non-empty pieces between any of the `separators`.
inline std::vector<string_view> split(string_view text, string_view separators) {
  std::vector<string_view> pieces;
  while (!text.empty()) {
    // find_first_of makes a call for each character.
    const std::size_t next =
        separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
    const std::size_t end = (std::min)(next, text.size());
    if (end != 0) pieces.push_back(text.substr(0, end));
    text.remove_prefix((std::min)(end + 1, text.size()));
  }
  return pieces;
}

/// The lines of a text file, whatever its line ends and byte-order mark.
inline std::vector<string_view> lines(string_view text) {
  std::vector<string_view> found;
  for (string_view rest : split(text.substr(starts_with(text, "\xEF\xBB\xBF") ? 3 : 0), "\n")) {
    while (!rest.empty()) {
      const string_view line = rest.substr(0, rest.find('\r'));
      if (!line.empty()) found.push_back(line);
      rest.remove_prefix((std::min)(line.size() + 1, rest.size()));
    }
  }
  return found;
}

/// Whether `word` is one of the space-separated `words`.
constexpr bool has_word(string_view words, string_view word) {
  for (std::size_t at = words.find(word); at != npos && !word.empty();
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

inline std::string join(const strings& items, string_view separator) {
  std::string out;
  for (const std::string& item : items) out.append(&item == items.data() ? "" : separator) += item;
  return out;
}

inline bool contains(const strings& items, string_view item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

inline void add_once(strings& items, string_view item) {
  if (!contains(items, item)) items.emplace_back(item);
}

inline std::string replaced(string_view text, string_view from, string_view to) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; (at = text.find(from)) != npos; text.remove_prefix(at + from.size())) {
    out.append(text.substr(0, at)).append(to);
  }
  out.append(text);
  return out;
}

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

inline std::string lower(string_view text) {
  std::string out(text);
  for (char& c : out) c = lower(c);
  return out;
}

/// The spelling that names a library or a package: lower case, with '_' for '-'.
inline std::string normalised(string_view name) {
  std::string out(name);
  for (char& c : out) c = c == '-' ? '_' : lower(c);
  return out;
}

/// As part of a variable's name: upper case, with '_' for all that is no letter or digit.
inline std::string shouted(string_view text) {
  std::string out = lower(text);
  for (char& c : out) {
    const bool letter = c >= 'a' && c <= 'z';
    if (c < '0' || c > '9') c = letter ? static_cast<char>(c - 32) : '_';
  }
  return out;
}

/// Orders names as people do: "cuda-9.2" comes before "cuda-12.1".
constexpr bool natural_less(string_view a, string_view b) {
  while (!a.empty() && !b.empty()) {
    const bool numbers = a[0] >= '0' && a[0] <= '9' && b[0] >= '0' && b[0] <= '9';
    const string_view x = numbers ? leading(a, digits) : string_view{};
    const string_view y = numbers ? leading(b, digits) : string_view{};
    if (numbers && x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
    if (a[0] != b[0]) return a[0] < b[0];
    a.remove_prefix(numbers ? x.size() : 1);
    b.remove_prefix(numbers ? y.size() : 1);
  }
  return a.size() < b.size();
}

CULOAD_END_DETAIL
