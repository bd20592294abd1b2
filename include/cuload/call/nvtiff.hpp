// Typed calls of nvTIFF.
#pragma once

#include <nvtiff.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvtiff, CULOAD_DETAIL_CUDA,
                    {NVTIFF_VER_MAJOR, NVTIFF_VER_MINOR, NVTIFF_VER_PATCH});

CULOAD_END_DETAIL
