// Typed calls of cuSOLVERMg, which has cuSOLVER's statuses.
#pragma once

#include <cusolverMg.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef CUSOLVER_VER_MAJOR
CULOAD_DETAIL_CALLS(cusolvermg, CULOAD_DETAIL_CUDA,
                    {CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(cusolvermg, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
