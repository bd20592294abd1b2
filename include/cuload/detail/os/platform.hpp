// The two platforms, and the only ways in which code outside os/ may depend on which one this is.
#pragma once

#include <cuload/config.hpp>
#include <type_traits>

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

/// Selects one of two implementations of an interface. Both are compiled everywhere.
template <class Posix, class Windows>
using for_this_platform = std::conditional_t<windows, Windows, Posix>;

}  // namespace os
CULOAD_END_DETAIL
