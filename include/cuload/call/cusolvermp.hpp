// Typed calls of cuSOLVERMp, which has cuSOLVER's statuses.
#pragma once

#include <cusolverMp.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cusolvermp, CULOAD_DETAIL_CUDA,
                    {CUSOLVERMP_VER_MAJOR, CUSOLVERMP_VER_MINOR, CUSOLVERMP_VER_PATCH});

CULOAD_END_DETAIL
