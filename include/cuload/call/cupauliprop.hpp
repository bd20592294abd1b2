// Typed calls of cuPauliProp.
#pragma once

#include <cupauliprop.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cupauliprop, CULOAD_DETAIL_CUDA,
                    {CUPAULIPROP_MAJOR, CUPAULIPROP_MINOR, CUPAULIPROP_PATCH});

CULOAD_END_DETAIL
