// NVVM.
#pragma once

#include "call/nvvm.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvvm {
  CULOAD_DETAIL_TAG(nvvm);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvvm, nvvmResult);

CULOAD_END_DETAIL
