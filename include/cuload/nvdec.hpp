// NVDEC, which comes with the driver and has its statuses.
#pragma once

#include "call/nvdec.hpp"
#include "driver.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvdec {
  CULOAD_DETAIL_TAG(nvdec);
};

CULOAD_END
