// The operating system's loader, in the form that a program's own loader takes too.
#pragma once

#include <cuload/detail/failures/text/system_text.hpp>
#include <cuload/detail/os/os.hpp>
#include <cuload/loader_types.hpp>

CULOAD_BEGIN_DETAIL

inline opened_library to_opened_library(const os::open_result& result) {
  opened_library opened;
  opened.handle = result.handle;
  opened.out_of_memory = result.mapping_failed;
  if (!result.handle) opened.error = describe(result);
  return opened;
}

inline opened_library open_natively(const std::string& path, bool global) {
  const arena_scope scope;
  return to_opened_library(os::open_library(path, global));
}

/// It lists its modules without the public type.
inline constexpr loader_functions native_loader = {open_natively, os::find_symbol, nullptr};

inline vector<process_module> modules_of(const loader_functions& loader) {
  if (!loader.mapped) return os::mapped_modules();
  vector<process_module> modules;
  for (const mapped_module& module : loader.mapped())
    modules.push_back({module.path, module.soname});
  return modules;
}

CULOAD_END_DETAIL
