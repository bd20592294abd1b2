// The CUDA runtime. A file with kernels calls it before main, and so links the static one.
#pragma once

#include <cuda_runtime_api.h>

#include "cuload.hpp"
#include "detail/cudart_overloads.hpp"

CULOAD_BEGIN_DETAIL
inline constexpr version headers_cuda{CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10};
CULOAD_END_DETAIL

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudart {
  static constexpr const char* name = "cudart";
  static constexpr version cuda = detail::headers_cuda;
  static constexpr version built_with = cuda;
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_LIBRARY(cudart);
CULOAD_DETAIL_STATUS(cudart, cudaError_t);

CULOAD_END_DETAIL
