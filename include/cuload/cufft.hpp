// cuFFT.
#pragma once

#include "call/cufft.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cufft {
  CULOAD_DETAIL_TAG(cufft);
};

/// A plan, for cufftMakePlan1d or one like it to fill in.
using cufft_handle = basic_handle<cufft, cufftHandle, detail::catalog::cufft_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cufft, cufftResult);

CULOAD_END_DETAIL
