// Typed calls of nvFatbin, from CUDA 12.4 on.
#pragma once

#include <nvFatbin.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvfatbin, CULOAD_DETAIL_CUDA, CULOAD_DETAIL_CUDA);

CULOAD_END_DETAIL
