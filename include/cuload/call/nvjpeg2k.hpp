// Typed calls of nvJPEG2000.
#pragma once

#include <nvjpeg2k.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvjpeg2k, CULOAD_DETAIL_CUDA,
                    {NVJPEG2K_VER_MAJOR, NVJPEG2K_VER_MINOR, NVJPEG2K_VER_PATCH});

CULOAD_END_DETAIL
