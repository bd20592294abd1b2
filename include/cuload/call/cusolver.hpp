// Typed calls of cuSOLVER, dense and sparse.
#pragma once

#include <cusolverDn.h>
#include <cusolverSp.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef CUSOLVER_VER_MAJOR
CULOAD_DETAIL_CALLS(cusolver, CULOAD_DETAIL_CUDA,
                    {CUSOLVER_VER_MAJOR, CUSOLVER_VER_MINOR, CUSOLVER_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(cusolver, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
