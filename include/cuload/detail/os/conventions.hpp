// Where each system keeps things, and how it reads the settings that a search follows.
#pragma once

#include "os.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline constexpr std::size_t longest_path = windows ? 32767 : limits::name;

/// Empty where the system has none.
inline constexpr string_view ld_cache_path = windows ? "" : "/etc/ld.so.cache";

/// Whether NVIDIA's installers put a library of the driver in a directory of its own (NVSMI).
inline constexpr bool driver_has_install_directory = windows;

/// Whether `chmod` is the cure for a denied read.
inline constexpr bool has_file_modes = !windows;

/// Empty if it is not set.
inline string variable_text(const string& name) { return variable(name).value_or({}); }

/// The directory below which toolkits are installed; empty if it is unknown.
inline string install_root() {
  if (!windows) return "/";
  const string native = variable_text("ProgramW6432");
  return native.empty() ? variable_text("ProgramFiles") : native;
}

/// Python's default `site.USER_BASE`; empty if the user has no home.
inline string python_user_base() {
  const string home = variable_text(windows ? "APPDATA" : "HOME");
  if (home.empty()) return {};
  return join(home, windows ? "Python" : ".local");
}

}  // namespace os
CULOAD_END_DETAIL
