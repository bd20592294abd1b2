// Typed calls of cuFFT's FFTW interface, which has no statuses.
#pragma once

#include <cufftw.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cufftw, CULOAD_DETAIL_CUDA, {});

CULOAD_END_DETAIL
