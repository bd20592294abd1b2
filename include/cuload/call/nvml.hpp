// Typed calls of NVML, which comes with the driver.
#pragma once

#include <nvml.h>

#include <cuload/detail/typed_call.hpp>

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvml, {}, {});

CULOAD_END_DETAIL
