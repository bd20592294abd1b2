// The C signatures of the functions that cuda_runtime.h overloads.
#pragma once

#include <cuload/detail/typed_call.hpp>

// call/cudart.hpp includes this after NVIDIA's header. It does nothing alone.
#ifdef CUDART_VERSION
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_OVERLOADED(cudaCreateChannelDesc,
                         cudaChannelFormatDesc(int, int, int, int, cudaChannelFormatKind));
CULOAD_DETAIL_OVERLOADED(cudaEventCreate, cudaError_t(cudaEvent_t*));
CULOAD_DETAIL_OVERLOADED(cudaFuncGetAttributes, cudaError_t(cudaFuncAttributes*, const void*));
CULOAD_DETAIL_OVERLOADED(cudaFuncGetName, cudaError_t(const char**, const void*));
CULOAD_DETAIL_OVERLOADED(cudaFuncSetAttribute, cudaError_t(const void*, cudaFuncAttribute, int));
CULOAD_DETAIL_OVERLOADED(cudaFuncSetCacheConfig, cudaError_t(const void*, cudaFuncCache));
CULOAD_DETAIL_OVERLOADED(cudaFuncSetSharedMemConfig, cudaError_t(const void*, cudaSharedMemConfig));
CULOAD_DETAIL_OVERLOADED(cudaGetSymbolAddress, cudaError_t(void**, const void*));
CULOAD_DETAIL_OVERLOADED(cudaGetSymbolSize, cudaError_t(size_t*, const void*));
CULOAD_DETAIL_OVERLOADED(cudaHostAlloc, cudaError_t(void**, size_t, unsigned));
CULOAD_DETAIL_OVERLOADED(cudaHostGetDevicePointer, cudaError_t(void**, void*, unsigned));
CULOAD_DETAIL_OVERLOADED(cudaLaunchCooperativeKernel,
                         cudaError_t(const void*, dim3, dim3, void**, size_t, cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaLaunchKernel,
                         cudaError_t(const void*, dim3, dim3, void**, size_t, cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaMalloc, cudaError_t(void**, size_t));
CULOAD_DETAIL_OVERLOADED(cudaMallocHost, cudaError_t(void**, size_t));
CULOAD_DETAIL_OVERLOADED(cudaMallocManaged, cudaError_t(void**, size_t, unsigned));
CULOAD_DETAIL_OVERLOADED(cudaMallocPitch, cudaError_t(void**, size_t*, size_t, size_t));
CULOAD_DETAIL_OVERLOADED(cudaMemcpyAsync,
                         cudaError_t(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaMemcpyFromSymbol,
                         cudaError_t(void*, const void*, size_t, size_t, cudaMemcpyKind));
CULOAD_DETAIL_OVERLOADED(cudaMemcpyFromSymbolAsync, cudaError_t(void*, const void*, size_t, size_t,
                                                                cudaMemcpyKind, cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaMemcpyToSymbol,
                         cudaError_t(const void*, const void*, size_t, size_t, cudaMemcpyKind));
CULOAD_DETAIL_OVERLOADED(cudaMemcpyToSymbolAsync,
                         cudaError_t(const void*, const void*, size_t, size_t, cudaMemcpyKind,
                                     cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaOccupancyAvailableDynamicSMemPerBlock,
                         cudaError_t(size_t*, const void*, int, int));
CULOAD_DETAIL_OVERLOADED(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
                         cudaError_t(int*, const void*, int, size_t));
CULOAD_DETAIL_OVERLOADED(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                         cudaError_t(int*, const void*, int, size_t, unsigned));
CULOAD_DETAIL_OVERLOADED(cudaStreamAttachMemAsync,
                         cudaError_t(cudaStream_t, void*, size_t, unsigned));
#if CUDART_VERSION >= 11010
CULOAD_DETAIL_OVERLOADED(cudaGraphAddMemcpyNodeFromSymbol,
                         cudaError_t(cudaGraphNode_t*, cudaGraph_t, const cudaGraphNode_t*, size_t,
                                     void*, const void*, size_t, size_t, cudaMemcpyKind));
CULOAD_DETAIL_OVERLOADED(cudaGraphAddMemcpyNodeToSymbol,
                         cudaError_t(cudaGraphNode_t*, cudaGraph_t, const cudaGraphNode_t*, size_t,
                                     const void*, const void*, size_t, size_t, cudaMemcpyKind));
CULOAD_DETAIL_OVERLOADED(cudaGraphExecMemcpyNodeSetParamsFromSymbol,
                         cudaError_t(cudaGraphExec_t, cudaGraphNode_t, void*, const void*, size_t,
                                     size_t, cudaMemcpyKind));
CULOAD_DETAIL_OVERLOADED(cudaGraphExecMemcpyNodeSetParamsToSymbol,
                         cudaError_t(cudaGraphExec_t, cudaGraphNode_t, const void*, const void*,
                                     size_t, size_t, cudaMemcpyKind));
CULOAD_DETAIL_OVERLOADED(cudaGraphMemcpyNodeSetParamsFromSymbol,
                         cudaError_t(cudaGraphNode_t, void*, const void*, size_t, size_t,
                                     cudaMemcpyKind));
CULOAD_DETAIL_OVERLOADED(cudaGraphMemcpyNodeSetParamsToSymbol,
                         cudaError_t(cudaGraphNode_t, const void*, const void*, size_t, size_t,
                                     cudaMemcpyKind));
#endif
#if CUDART_VERSION < 12000
CULOAD_DETAIL_OVERLOADED(cudaBindSurfaceToArray,
                         cudaError_t(const surfaceReference*, cudaArray_const_t,
                                     const cudaChannelFormatDesc*));
CULOAD_DETAIL_OVERLOADED(cudaBindTexture, cudaError_t(size_t*, const textureReference*, const void*,
                                                      const cudaChannelFormatDesc*, size_t));
CULOAD_DETAIL_OVERLOADED(cudaBindTexture2D,
                         cudaError_t(size_t*, const textureReference*, const void*,
                                     const cudaChannelFormatDesc*, size_t, size_t, size_t));
CULOAD_DETAIL_OVERLOADED(cudaBindTextureToArray,
                         cudaError_t(const textureReference*, cudaArray_const_t,
                                     const cudaChannelFormatDesc*));
CULOAD_DETAIL_OVERLOADED(cudaBindTextureToMipmappedArray,
                         cudaError_t(const textureReference*, cudaMipmappedArray_const_t,
                                     const cudaChannelFormatDesc*));
CULOAD_DETAIL_OVERLOADED(cudaGetTextureAlignmentOffset,
                         cudaError_t(size_t*, const textureReference*));
CULOAD_DETAIL_OVERLOADED(cudaUnbindTexture, cudaError_t(const textureReference*));
#endif
#if CUDART_VERSION >= 11020
CULOAD_DETAIL_OVERLOADED(cudaMallocAsync, cudaError_t(void**, size_t, cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaMallocFromPoolAsync,
                         cudaError_t(void**, size_t, cudaMemPool_t, cudaStream_t));
#endif
#if CUDART_VERSION >= 11030
CULOAD_DETAIL_OVERLOADED(cudaUserObjectCreate,
                         cudaError_t(cudaUserObject_t*, void*, cudaHostFn_t, unsigned, unsigned));
#endif
#if CUDART_VERSION >= 11080
CULOAD_DETAIL_OVERLOADED(cudaOccupancyMaxActiveClusters,
                         cudaError_t(int*, const void*, const cudaLaunchConfig_t*));
CULOAD_DETAIL_OVERLOADED(cudaOccupancyMaxPotentialClusterSize,
                         cudaError_t(int*, const void*, const cudaLaunchConfig_t*));
#endif
#if CUDART_VERSION >= 12000
CULOAD_DETAIL_OVERLOADED(cudaGraphExecUpdate,
                         cudaError_t(cudaGraphExec_t, cudaGraph_t, cudaGraphExecUpdateResultInfo*));
CULOAD_DETAIL_OVERLOADED(cudaGraphInstantiate,
                         cudaError_t(cudaGraphExec_t*, cudaGraph_t, unsigned long long));
#endif
#if CUDART_VERSION >= 12010
CULOAD_DETAIL_OVERLOADED(cudaGetKernel, cudaError_t(cudaKernel_t*, const void*));
#endif
#if CUDART_VERSION >= 12080
CULOAD_DETAIL_OVERLOADED(cudaLibraryGetGlobal,
                         cudaError_t(void**, size_t*, cudaLibrary_t, const char*));
CULOAD_DETAIL_OVERLOADED(cudaLibraryGetManaged,
                         cudaError_t(void**, size_t*, cudaLibrary_t, const char*));
CULOAD_DETAIL_OVERLOADED(cudaLibraryGetUnifiedFunction,
                         cudaError_t(void**, cudaLibrary_t, const char*));
#endif
#if CUDART_VERSION >= 12080 && CUDART_VERSION < 13000
CULOAD_DETAIL_OVERLOADED(cudaMemcpyBatchAsync,
                         cudaError_t(void**, void**, size_t*, size_t, cudaMemcpyAttributes*,
                                     size_t*, size_t, size_t*, cudaStream_t));
#endif
#if CUDART_VERSION < 13000
CULOAD_DETAIL_OVERLOADED(cudaMemAdvise, cudaError_t(const void*, size_t, cudaMemoryAdvise, int));
CULOAD_DETAIL_OVERLOADED(cudaMemPrefetchAsync, cudaError_t(const void*, size_t, int, cudaStream_t));
#endif
#if CUDART_VERSION >= 13000
CULOAD_DETAIL_OVERLOADED(cudaMemDiscardAndPrefetchBatchAsync,
                         cudaError_t(void**, size_t*, size_t, cudaMemLocation*, size_t*, size_t,
                                     unsigned long long, cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaMemPrefetchBatchAsync,
                         cudaError_t(void**, size_t*, size_t, cudaMemLocation*, size_t*, size_t,
                                     unsigned long long, cudaStream_t));
CULOAD_DETAIL_OVERLOADED(cudaMemcpyBatchAsync,
                         cudaError_t(void* const*, const void* const*, const size_t*, size_t,
                                     cudaMemcpyAttributes*, size_t*, size_t, cudaStream_t));
#endif

CULOAD_END_DETAIL
#endif
