// Typed calls of the CUDA runtime. A file with kernels calls it before main, and so links the
// static one.
#pragma once

#include <cuda_runtime_api.h>

#include <cuload/detail/cudart_overloads.hpp>

/// The release of the runtime's headers, which the other libraries must be built for.
#define CULOAD_DETAIL_CUDA \
  { CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10 }

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cudart, CULOAD_DETAIL_CUDA, CULOAD_DETAIL_CUDA);

CULOAD_END_DETAIL
