// Typed calls of cuFFT.
#pragma once

#include <cufft.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef CUFFT_VER_MAJOR
CULOAD_DETAIL_CALLS(cufft, CULOAD_DETAIL_CUDA, {CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(cufft, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
