// Typed calls of libmathdx.
#pragma once

#include <libmathdx.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(mathdx, CULOAD_DETAIL_CUDA,
                    {LIBMATHDX_VER_MAJOR, LIBMATHDX_VER_MINOR, LIBMATHDX_VER_PATCH});

CULOAD_END_DETAIL
