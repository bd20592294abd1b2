// Typed calls of NVDEC, which comes with the driver and has its statuses.
#pragma once

#include <nvcuvid.h>

#include <cuload/detail/typed_call.hpp>

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvdec, {}, {});

CULOAD_END_DETAIL
