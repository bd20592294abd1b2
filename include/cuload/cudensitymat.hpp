// cuDensityMat.
#pragma once

#include "call/cudensitymat.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudensitymat {
  CULOAD_DETAIL_TAG(cudensitymat);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cudensitymat, cudensitymatStatus_t);

CULOAD_END_DETAIL
