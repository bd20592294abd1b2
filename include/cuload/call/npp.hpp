// Typed calls of NPP. A function is called in whichever of its libraries exports it.
#pragma once

#include <npp.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef NPP_VER_MAJOR
CULOAD_DETAIL_CALLS(nppc, CULOAD_DETAIL_CUDA, {NPP_VER_MAJOR, NPP_VER_MINOR, NPP_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(nppc, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
