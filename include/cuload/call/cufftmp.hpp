// Typed calls of cuFFTMp. It has cuFFT's names, so a file may call only one of the two.
#pragma once

#include <cufftMp.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cufftmp, CULOAD_DETAIL_CUDA, {});

template <>
inline constexpr name_key called_library<catalog::key("cufft")> = catalog::key("cufftmp");

CULOAD_END_DETAIL
