// nvTIFF.
#pragma once

#include "call/nvtiff.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvtiff {
  CULOAD_DETAIL_TAG(nvtiff);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvtiff, nvtiffStatus_t);

CULOAD_END_DETAIL
