// Typed calls of cuDensityMat.
#pragma once

#include <cudensitymat.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cudensitymat, CULOAD_DETAIL_CUDA,
                    {CUDENSITYMAT_MAJOR, CUDENSITYMAT_MINOR, CUDENSITYMAT_PATCH});

CULOAD_END_DETAIL
