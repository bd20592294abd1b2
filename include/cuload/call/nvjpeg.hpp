// Typed calls of nvJPEG.
#pragma once

#include <nvjpeg.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef NVJPEG_VER_MAJOR
CULOAD_DETAIL_CALLS(nvjpeg, CULOAD_DETAIL_CUDA,
                    {NVJPEG_VER_MAJOR, NVJPEG_VER_MINOR, NVJPEG_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(nvjpeg, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
