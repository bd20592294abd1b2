// Typed calls of NVENC, which comes with the driver.
#pragma once

#include <nvEncodeAPI.h>

#include <cuload/detail/typed_call.hpp>

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvenc, {}, {});

CULOAD_END_DETAIL
