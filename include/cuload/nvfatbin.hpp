// nvFatbin, from CUDA 12.4 on.
#pragma once

#include "call/nvfatbin.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvfatbin {
  CULOAD_DETAIL_TAG(nvfatbin);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvfatbin, nvFatbinResult);

CULOAD_END_DETAIL
