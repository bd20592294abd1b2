#pragma once

#include "names.hpp"

CULOAD_BEGIN_DETAIL

/// "libcuda.so.1" or "nvcuda.dll".
inline string driver_soname() {
  const catalog::entry& driver = catalog::driver();
  const os::per_platform<string_view> suffix = {driver.driver_suffix, ""};
  return catalog::file_name(catalog::named(driver).base, suffix.here());
}

CULOAD_END_DETAIL
