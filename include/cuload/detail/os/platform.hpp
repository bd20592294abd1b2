// The two platforms, and the only ways in which code outside os/ may depend on which one this is.
#pragma once

#include <type_traits>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace os {

enum class platform { posix, windows };

#ifdef _WIN32
inline constexpr platform this_platform = platform::windows;
#else
inline constexpr platform this_platform = platform::posix;
#endif

/// For os/ alone.
inline constexpr bool windows = this_platform == platform::windows;

/// A cell of a table that has one value for each platform.
template <class T>
struct per_platform {
  T posix;
  T windows;

  [[nodiscard]] constexpr T on(platform which) const {
    return which == platform::windows ? windows : posix;
  }
  [[nodiscard]] constexpr T here() const { return on(this_platform); }
};

/// The same, for a string literal that initialises an array.
#ifdef _WIN32
#define CULOAD_DETAIL_BY_PLATFORM(posix, windows) windows
#else
#define CULOAD_DETAIL_BY_PLATFORM(posix, windows) posix
#endif

/// Selects one of two implementations of an interface. Both are compiled everywhere.
template <class Posix, class Windows>
using for_this_platform = std::conditional_t<windows, Windows, Posix>;

}  // namespace os
CULOAD_END_DETAIL
