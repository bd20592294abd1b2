// NVML, which comes with the driver.
#pragma once

#include "call/nvml.hpp"
#include "cuload.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvml {
  CULOAD_DETAIL_TAG(nvml);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvml, nvmlReturn_t);

CULOAD_END_DETAIL
