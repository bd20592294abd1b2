// Where the system loader searches, on Windows.
#pragma once
#ifdef _WIN32

#include <cuload/detail/os/loader_settings.hpp>

#include "loader.hpp"
#include "process.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// What a program would get if this process started it now.
inline loader_environment inherited_environment() {
  loader_environment environment;
  environment.library_path = variable("PATH").value_or("");
  return environment;
}

inline bool is_set_uid(const string& /*path*/) { return false; }

inline std::uint64_t page_size() { return 4096; }

/// The default directories are System32, System and the Windows directory.
inline loader_settings read_loader_settings() {
  loader_settings settings;
  const string system32 = system_directory();
  const string windows_directory(parent(system32));
  settings.default_directories = {system32, join(windows_directory, "System"), windows_directory};
  const string added = added_directories();
  for (const string_view directory : split(added, ";")) {
    settings.added_directories.push_back(directory);
  }
  return settings;
}

inline hardware_capabilities read_hardware_capabilities() { return {}; }

}  // namespace os
CULOAD_END_DETAIL

#endif
