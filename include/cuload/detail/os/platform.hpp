// The two platforms, and the only ways in which code outside os/ may depend on which one this is.
#pragma once

#include <type_traits>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace os {

enum class platform { posix, windows };

// CMake's tool (src/tool) defines both of these itself: it reads the libraries of the system that a
// build is for, on the machine that runs the build.
#ifndef CULOAD_DETAIL_FOR_BUILD
#define CULOAD_DETAIL_FOR_BUILD 0
#ifdef _WIN32
#define CULOAD_DETAIL_FOR_WINDOWS 1
#else
#define CULOAD_DETAIL_FOR_WINDOWS 0
#endif
#endif

/// Whose names, layouts and file format the libraries have.
inline constexpr platform this_platform =
    CULOAD_DETAIL_FOR_WINDOWS ? platform::windows : platform::posix;

/// Whether the libraries will run elsewhere, so that this machine's own say nothing about them.
inline constexpr bool is_for_build = CULOAD_DETAIL_FOR_BUILD;

/// Whether this code runs on Windows. For os/ alone.
#ifdef _WIN32
inline constexpr bool windows = true;
#else
inline constexpr bool windows = false;
#endif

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
#if CULOAD_DETAIL_FOR_WINDOWS
#define CULOAD_DETAIL_BY_PLATFORM(posix, windows) windows
#else
#define CULOAD_DETAIL_BY_PLATFORM(posix, windows) posix
#endif

/// Selects one of two implementations of an interface. Both are compiled everywhere.
template <class Posix, class Windows>
using for_this_platform = std::conditional_t<this_platform == platform::windows, Windows, Posix>;

}  // namespace os
CULOAD_END_DETAIL
