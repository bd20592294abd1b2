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
      int& part = parsed.parts_[index];
      if (c == '.' && part >= 0 && index < 3) {
        ++index;
      } else if (c >= '0' && c <= '9' && parsed.digits_[index] < 9) {
        part = (part < 0 ? 0 : part * 10) + (c - '0');
        ++parsed.digits_[index];
      } else {
        return {};
      }
    }
    return parsed.parts_[index] < 0 ? version{} : parsed;
  }

  [[nodiscard]] constexpr bool known() const { return parts_[0] >= 0; }

  /// 0 is the major, 1 the minor, 2 the patch and 3 a package's build. -1 where unknown.
  constexpr int operator[](std::size_t index) const { return index < 4 ? parts_[index] : -1; }

  /// "12.9.2", without the build, or "unknown".
  [[nodiscard]] std::string str() const {
    std::string text = known() ? "" : "unknown";
    for (std::size_t i = 0; i < 3 && parts_[i] >= 0; ++i) {
      const std::string number = std::to_string(parts_[i]);
      text.append(i == 0 ? "" : ".");
      text.append(digits_[i] > number.size() ? digits_[i] - number.size() : 0, '0').append(number);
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
  [[nodiscard]] constexpr int order(const version& other) const {
    for (std::size_t i = 0; i < 3; ++i) {
      const int mine = parts_[i] < 0 ? 0 : parts_[i];
      const int theirs = other.parts_[i] < 0 ? 0 : other.parts_[i];
      if (mine != theirs) return mine < theirs ? -1 : 1;
    }
    return 0;
  }

  int parts_[4] = {-1, -1, -1, -1};
  unsigned char digits_[4] = {};  // as written: a driver is 575.57.08
};

CULOAD_END
