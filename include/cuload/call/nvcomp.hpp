// Typed calls of nvCOMP's C API.
#pragma once

#include <nvcomp.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef NVCOMP_VER_MAJOR
CULOAD_DETAIL_CALLS(nvcomp, CULOAD_DETAIL_CUDA,
                    {NVCOMP_VER_MAJOR, NVCOMP_VER_MINOR, NVCOMP_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(nvcomp, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
