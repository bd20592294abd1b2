// The version of a library, a driver or CUDA itself.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>

#include "config.hpp"

CULOAD_BEGIN

/// A version, as far as it is known: 12.9.2, or 12.9 with the patch unknown, or wholly unknown.
/// A plain value; nothing here fails.
class version {
 public:
  constexpr version() = default;
  constexpr explicit version(int first, int second = -1, int third = -1)
      : parts_{first, second, third, -1} {}

  /// Reads up to four numbers joined by dots. Any other text gives an unknown version.
  static constexpr version parse(std::string_view text) {
    version parsed;
    std::size_t index = 0;
    for (const char c : text) {
      if (c != '.') {
        if (!parsed.append_digit(index, c)) return {};
        continue;
      }
      if (!parsed.has(index) || index + 1 == most_parts) return {};
      ++index;
    }
    if (!parsed.has(index)) return {};
    return parsed;
  }

  [[nodiscard]] constexpr bool known() const { return has(0); }

  /// 0 is the major, 1 the minor, 2 the patch and 3 a package's build. -1 where unknown.
  constexpr int operator[](std::size_t index) const {
    return index < most_parts ? parts_[index] : -1;
  }

  /// "12.9.2", without the build, or "unknown".
  [[nodiscard]] std::string str() const {
    char text[longest_text];
    return std::string(write(text));
  }

  /// Comparisons use major, minor and patch, and read an unknown part as 0.
  friend constexpr bool operator==(const version& a, const version& b) { return a.order(b) == 0; }
  friend constexpr bool operator!=(const version& a, const version& b) { return a.order(b) != 0; }
  friend constexpr bool operator<(const version& a, const version& b) { return a.order(b) < 0; }
  friend constexpr bool operator>(const version& a, const version& b) { return a.order(b) > 0; }
  friend constexpr bool operator<=(const version& a, const version& b) { return a.order(b) <= 0; }
  friend constexpr bool operator>=(const version& a, const version& b) { return a.order(b) >= 0; }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                      const version& value) {
    return stream << value.str();
  }

 private:
  static constexpr std::size_t most_parts = 4;
  static constexpr std::size_t compared_parts = 3;
  static constexpr unsigned most_digits = 9;  // more could overflow

  /// Of three numbers and their dots.
  static constexpr std::size_t longest_text = 32;

  /// As `str`, at the end of `text`.
  std::string_view write(char (&text)[longest_text]) const {
    if (!known()) return "unknown";
    std::size_t count = 1;
    while (count < compared_parts && has(count)) ++count;
    std::size_t start = longest_text;
    while (count-- != 0) {
      const std::size_t end = start;
      for (int rest = parts_[count]; rest != 0 || start == end || end - start < digits_[count];
           rest /= 10) {
        text[--start] = static_cast<char>('0' + rest % 10);
      }
      if (count != 0) text[--start] = '.';
    }
    return {text + start, longest_text - start};
  }

  [[nodiscard]] constexpr bool has(std::size_t index) const { return parts_[index] >= 0; }

  [[nodiscard]] constexpr int part_or_zero(std::size_t index) const {
    return has(index) ? parts_[index] : 0;
  }

  /// False if `c` is no digit, or one too many.
  constexpr bool append_digit(std::size_t index, char c) {
    if (c < '0' || c > '9' || digits_[index] == most_digits) return false;
    parts_[index] = part_or_zero(index) * 10 + (c - '0');
    ++digits_[index];
    return true;
  }

  /// Negative, zero or positive, as strcmp's result is.
  [[nodiscard]] constexpr int order(const version& other) const {
    for (std::size_t i = 0; i < compared_parts; ++i) {
      const int difference = part_or_zero(i) - other.part_or_zero(i);
      if (difference != 0) return difference;
    }
    return 0;
  }

  int parts_[most_parts] = {-1, -1, -1, -1};
  unsigned char digits_[most_parts] = {};  // how many were written: a driver is 575.57.08
};

CULOAD_END
