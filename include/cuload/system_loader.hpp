// The operating system's loader, as the default for `basic_resolver`.
#pragma once

#include <vector>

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

/// The functions of any loader type, so that the code which calls them need not be a template.
/// Says that a file is about to be loaded, if CULOAD_DEBUG is set.
CULOAD_API void announce_load(const std::string& path);

struct loader_functions {
  opened_library (*open)(const std::string&, bool);
  void* (*find_symbol)(void*, const char*);
  std::vector<mapped_module> (*mapped)();
  void (*announce)(const std::string&);
};

template <class Loader>
constexpr loader_functions functions_of() {
  return {&Loader::open, &Loader::find_symbol, &Loader::mapped, &announce_load};
}

CULOAD_END_DETAIL

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/messages/system_text.hpp"
#include "detail/messages/trace.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API opened_library system_loader::open(const std::string& path, bool global) {
  return detail::to_opened_library(detail::os::open_library(path, global));
}

CULOAD_API void* system_loader::find_symbol(void* handle, const char* name) {
  return detail::os::find_symbol(handle, name);
}

CULOAD_API std::vector<mapped_module> system_loader::mapped() {
  return detail::os::mapped_modules();
}

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_API void announce_load(const std::string& path) { trace_loading(path); }

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
