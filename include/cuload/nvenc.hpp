// NVENC, which comes with the driver.
#pragma once

#include "call/nvenc.hpp"
#include "cuload.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvenc {
  CULOAD_DETAIL_TAG(nvenc);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvenc, NVENCSTATUS);

CULOAD_END_DETAIL
