// cuFFTMp. It has cuFFT's names and statuses, and CULOAD_FN calls it in place of cuFFT.
#pragma once

#include "call/cufftmp.hpp"
#include "cufft.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cufftmp {
  CULOAD_DETAIL_TAG(cufftmp);
};

/// With this header, use it in place of `cufft_handle`.
using cufftmp_handle = basic_handle<cufftmp, cufftHandle, detail::catalog::cufftmp_kind>;

CULOAD_END
