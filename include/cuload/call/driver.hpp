// Typed calls of the driver API.
#pragma once

#include <cuda.h>

#include <cuload/detail/typed_call.hpp>

/// The driver's function of one API version, named by its type in <cudaTypedefs.h>:
/// CULOAD_DRIVER_FN(PFN_cuMemcpyBatchAsync_v12080). It needs a driver for CUDA 11.3 or later, and
/// no cuInit. Throws `load_error` or `symbol_error`.
#define CULOAD_DRIVER_FN(type) CULOAD_DETAIL_DRIVER_FN(function, type)

/// The same, but null where the driver lacks that version.
#define CULOAD_DRIVER_FIND(type) CULOAD_DETAIL_DRIVER_FN(optional_function, type)

// The second level sees PFN_cuMemcpy, which is a macro up to CUDA 12, as the type that it stands
// for.
#define CULOAD_DETAIL_DRIVER_FN(how, type) CULOAD_DETAIL_CALL(how, ::type, #type, "driver")

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(driver, {}, {});

CULOAD_END_DETAIL
