// Typed calls of cuBLASMp.
#pragma once

#include <cublasmp.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cublasmp, CULOAD_DETAIL_CUDA,
                    {CUBLASMP_VER_MAJOR, CUBLASMP_VER_MINOR, CUBLASMP_VER_PATCH});

CULOAD_END_DETAIL
