// Typed calls of nvImageCodec.
#pragma once

#include <nvimgcodec.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvimgcodec, CULOAD_DETAIL_CUDA,
                    {NVIMGCODEC_VER_MAJOR, NVIMGCODEC_VER_MINOR, NVIMGCODEC_VER_PATCH});

CULOAD_END_DETAIL
