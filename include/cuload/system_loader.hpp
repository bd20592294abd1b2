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

struct loader_functions {
  opened_library (*open)(const std::string&, bool);
  void* (*find_symbol)(void*, const char*);
  std::vector<mapped_module> (*mapped)();
};

template <class Loader>
constexpr loader_functions functions_of() {
  return {&Loader::open, &Loader::find_symbol, &Loader::mapped};
}

CULOAD_END_DETAIL
