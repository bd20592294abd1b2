// The one seam to the operating system. Each side has three files: files, the loader, the process.
#pragma once

#ifdef _WIN32
#include "win32_files.hpp"
#include "win32_loader.hpp"
#include "win32_process.hpp"
#else
#include "posix_files.hpp"
#include "posix_loader.hpp"
#include "posix_process.hpp"
#endif

CULOAD_BEGIN_DETAIL
namespace os {

inline bool is_switched_on(const std::string& name) {
  const std::string value = lower(trim(variable(name).value_or("")));
  return !value.empty() && !has_word("0 false no off", value);
}

}  // namespace os
CULOAD_END_DETAIL
