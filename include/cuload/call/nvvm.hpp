// Typed calls of NVVM.
#pragma once

#include <nvvm.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvvm, CULOAD_DETAIL_CUDA, {});

CULOAD_END_DETAIL
