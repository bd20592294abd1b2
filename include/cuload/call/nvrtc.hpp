// Typed calls of NVRTC, with its builtins.
#pragma once

#include <nvrtc.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvrtc, CULOAD_DETAIL_CUDA, CULOAD_DETAIL_CUDA);

CULOAD_END_DETAIL
