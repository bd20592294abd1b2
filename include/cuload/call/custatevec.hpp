// Typed calls of cuStateVec.
#pragma once

#include <custatevec.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(custatevec, CULOAD_DETAIL_CUDA,
                    {CUSTATEVEC_VER_MAJOR, CUSTATEVEC_VER_MINOR, CUSTATEVEC_VER_PATCH});

CULOAD_END_DETAIL
