// Typed calls of cuRAND's host API.
#pragma once

#include <curand.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef CURAND_VER_MAJOR
CULOAD_DETAIL_CALLS(curand, CULOAD_DETAIL_CUDA,
                    {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(curand, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
