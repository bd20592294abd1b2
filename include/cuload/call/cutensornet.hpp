// Typed calls of cuTensorNet.
#pragma once

#include <cutensornet.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cutensornet, CULOAD_DETAIL_CUDA,
                    {CUTENSORNET_MAJOR, CUTENSORNET_MINOR, CUTENSORNET_PATCH});

CULOAD_END_DETAIL
