// The CUDA runtime. A file with kernels calls it before main, and so links the static one.
#pragma once

#include "call/cudart.hpp"
#include "cuload.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudart {
  CULOAD_DETAIL_TAG(cudart);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cudart, cudaError_t);

CULOAD_END_DETAIL
