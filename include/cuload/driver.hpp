// The driver API. One driver serves every CUDA release, so its tag names none.
#pragma once

#include "call/driver.hpp"
#include "cuload.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct driver {
  CULOAD_DETAIL_TAG(driver);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(driver, CUresult);

CULOAD_END_DETAIL
