// cuFFT.
#pragma once

#include "call/cufft.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cufft {
  CULOAD_DETAIL_TAG(cufft);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cufft, cufftResult);

CULOAD_END_DETAIL
