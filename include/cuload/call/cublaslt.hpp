// Typed calls of cuBLASLt.
#pragma once

#include <cublasLt.h>

#include "cublas.hpp"

CULOAD_BEGIN_DETAIL

#ifdef CUBLAS_VER_MAJOR
CULOAD_DETAIL_CALLS(cublaslt, CULOAD_DETAIL_CUDA,
                    {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(cublaslt, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
