// Typed calls of cuSPARSELt, which has cuSPARSE's statuses.
#pragma once

#include <cusparseLt.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cusparselt, CULOAD_DETAIL_CUDA,
                    {CUSPARSELT_VER_MAJOR, CUSPARSELT_VER_MINOR, CUSPARSELT_VER_PATCH});

CULOAD_END_DETAIL
