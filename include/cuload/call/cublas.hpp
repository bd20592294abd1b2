// Typed calls of cuBLAS.
#pragma once

#include <cublas_v2.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef CUBLAS_VER_MAJOR
CULOAD_DETAIL_CALLS(cublas, CULOAD_DETAIL_CUDA,
                    {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(cublas, CULOAD_DETAIL_CUDA, {});
#endif

#if CUDART_VERSION >= 11000
CULOAD_DETAIL_OVERLOADED(cublasGemmBatchedEx,
                         cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                        int, int, const void*, const void* const*, cudaDataType,
                                        int, const void* const*, cudaDataType, int, const void*,
                                        void* const*, cudaDataType, int, int, cublasComputeType_t,
                                        cublasGemmAlgo_t));
CULOAD_DETAIL_OVERLOADED(cublasGemmEx,
                         cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                        int, int, const void*, const void*, cudaDataType, int,
                                        const void*, cudaDataType, int, const void*, void*,
                                        cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t));
CULOAD_DETAIL_OVERLOADED(cublasGemmStridedBatchedEx,
                         cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int,
                                        int, int, const void*, const void*, cudaDataType, int,
                                        long long, const void*, cudaDataType, int, long long,
                                        const void*, void*, cudaDataType, int, long long, int,
                                        cublasComputeType_t, cublasGemmAlgo_t));
#endif
#if CUDART_VERSION >= 13000
CULOAD_DETAIL_OVERLOADED(cublasGetEmulationStrategy,
                         cublasStatus_t(cublasHandle_t, cublasEmulationStrategy_t*));
CULOAD_DETAIL_OVERLOADED(cublasSetEmulationStrategy,
                         cublasStatus_t(cublasHandle_t, cublasEmulationStrategy_t));
#endif

CULOAD_END_DETAIL
