// The public enumerations and their names. They may grow, at the end.
#pragma once

#include <iosfwd>

#include "config.hpp"

CULOAD_BEGIN

/// The part of the search path that supplied a file, in the default order.
enum class source {
  override,
  caller,
  bundle,
  site_packages,
  conda,
  loader_path,
  toolkit,
  user_site,
  system,
  process,  ///< Not searched for: other code had loaded it already.
};

/// What a file of a plan is, if it is no shared library.
enum class file_kind { tool, bitcode, header, static_library };

/// Why a file was refused.
enum class reason {
  unreadable,
  not_a_library,
  truncated,
  wrong_machine,
  soname_mismatch,
  stub,
  wrong_cuda,
  wrong_version,
  mixed_release,
  missing_dependency,
  missing_symbol,
  host_too_old,
  already_loaded,
  load_failed,
};

/// Why a handle could not be created.
enum class cause {
  unknown,
  no_driver,
  stub_driver,
  driver_too_old,
  driver_mismatch,
  no_device,
  device_access,
  device_busy,
  forked,
  unsupported_device,
  earlier_error,
  out_of_memory,
  host_memory,
  device_fault,
};

/// Whether a device can run the code in a file.
enum class verdict { unknown, native, jit, partial, cannot_run };

/// The name that messages and JSON use.
constexpr const char* to_string(source value) {
  constexpr const char* names[] = {"override", "caller",      "bundle",  "site-packages",
                                   "conda",    "loader-path", "toolkit", "user-site",
                                   "system",   "process"};
  return names[static_cast<int>(value)];
}

constexpr const char* to_string(reason value) {
  constexpr const char* names[] = {
      "unreadable",     "not_a_library", "truncated",      "wrong_machine", "soname_mismatch",
      "stub",           "wrong_cuda",    "wrong_version",  "mixed_release", "missing_dependency",
      "missing_symbol", "host_too_old",  "already_loaded", "load_failed"};
  return names[static_cast<int>(value)];
}

constexpr const char* to_string(cause value) {
  constexpr const char* names[] = {
      "unknown",       "no_driver",     "stub_driver", "driver_too_old", "driver_mismatch",
      "no_device",     "device_access", "device_busy", "forked",         "unsupported_device",
      "earlier_error", "out_of_memory", "host_memory", "device_fault"};
  return names[static_cast<int>(value)];
}

constexpr const char* to_string(file_kind value) {
  constexpr const char* names[] = {"tool", "bitcode", "header", "static_library"};
  return names[static_cast<int>(value)];
}

constexpr const char* to_string(verdict value) {
  constexpr const char* names[] = {"unknown", "native", "jit", "partial", "cannot_run"};
  return names[static_cast<int>(value)];
}

template <class Traits, class Enum, class = decltype(CULOAD_NAMESPACE::to_string(Enum{}))>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, Enum value) {
  return stream << to_string(value);
}

CULOAD_END
