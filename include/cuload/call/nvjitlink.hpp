// Typed calls of nvJitLink, from CUDA 12 on.
#pragma once

#include <nvJitLink.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvjitlink, CULOAD_DETAIL_CUDA, CULOAD_DETAIL_CUDA);

CULOAD_END_DETAIL
