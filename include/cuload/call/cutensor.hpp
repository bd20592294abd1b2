// Typed calls of cuTENSOR.
#pragma once

#include <cutensor.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cutensor, CULOAD_DETAIL_CUDA, {CUTENSOR_MAJOR, CUTENSOR_MINOR, CUTENSOR_PATCH});

CULOAD_END_DETAIL
