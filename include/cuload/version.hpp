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
    if (!known()) return "unknown";
    std::string text;
    for (std::size_t i = 0; i < compared_parts && has(i); ++i) {
      const std::string number = std::to_string(parts_[i]);
      if (i != 0) text += '.';
      if (digits_[i] > number.size()) text.append(digits_[i] - number.size(), '0');
      text += number;
    }
    return text;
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
