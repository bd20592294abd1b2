// The operating system's loader, as the default for `basic_resolver`.
#pragma once

#include <vector>
#include "detail/base/arena.hpp"

#include "loader_types.hpp"

CULOAD_BEGIN

/// The operating system's loader: dlopen, or LoadLibraryExW. Another type with these three static
/// functions can take its place in `basic_resolver`. All may be called from any thread.
struct system_loader {
  /// Loads the file at an absolute path, binding every symbol at once. It is never unloaded.
  CULOAD_API static opened_library open(const std::string& path, bool global);
  /// Null where it is absent.
  CULOAD_API static void* find_symbol(void* handle, const char* name);
  /// In load order.
  CULOAD_API static std::vector<mapped_module> mapped();
};

CULOAD_END
CULOAD_BEGIN_DETAIL

/// A user's loader may switch to another fiber that is in cuload. The scope gives each its own
/// arena back.
template <auto Function, class... Arguments>
auto call_apart(Arguments... arguments) {
  const arena_scope apart;
  return Function(arguments...);
}

template <class Loader>
constexpr loader_functions functions_of() {
  return {call_apart<&Loader::open, const std::string&, bool>,
          call_apart<&Loader::find_symbol, void*, const char*>, call_apart<&Loader::mapped>};
}

CULOAD_END_DETAIL

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/load/native_loader.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API opened_library system_loader::open(const std::string& path, bool global) {
  return detail::open_natively(path, global);
}

CULOAD_API void* system_loader::find_symbol(void* handle, const char* name) {
  return detail::os::find_symbol(handle, name);
}

CULOAD_API std::vector<mapped_module> system_loader::mapped() {
  const detail::arena_scope scope;
  std::vector<mapped_module> mapped;
  for (const detail::process_module& module : detail::os::mapped_modules()) {
    mapped.push_back({module.path, module.soname});
  }
  return mapped;
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)

#endif
