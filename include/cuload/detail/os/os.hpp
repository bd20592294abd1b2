// The one seam to the operating system. Both sides define the same functions, in files with
// matching names; types.hpp has the data that they share.
#pragma once

#ifdef _WIN32
#include "windows/files.hpp"
#include "windows/loader.hpp"
#include "windows/loader_settings.hpp"
#include "windows/modules.hpp"
#include "windows/process.hpp"
#else
#include "posix/files.hpp"
#include "posix/loader.hpp"
#include "posix/loader_settings.hpp"
#include "posix/modules.hpp"
#include "posix/process.hpp"
#endif
#include "threads.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// Whether an environment variable is set to anything but a way of saying no.
inline bool is_switched_on(const string& name) {
  const string value = lower(trim(variable(name).value_or("")));
  return !value.empty() && !has_word("0 false no off", value);
}

}  // namespace os
CULOAD_END_DETAIL
