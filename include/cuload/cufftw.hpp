// cuFFT's FFTW interface, which has no statuses.
#pragma once

#include "call/cufftw.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cufftw {
  CULOAD_DETAIL_TAG(cufftw);
};

CULOAD_END
