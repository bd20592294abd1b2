// Typed calls of the library of NVTX 1 and 2. NVTX 3 is header-only, and needs no loading.
#pragma once

#include <nvToolsExt.h>

#include <cuload/detail/typed_call.hpp>

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvtoolsext, {}, {});

CULOAD_END_DETAIL
