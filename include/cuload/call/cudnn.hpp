// Typed calls of cuDNN 7, 8 and 9.
#pragma once

#include <cudnn.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cudnn, CULOAD_DETAIL_CUDA, {CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL});

CULOAD_END_DETAIL
