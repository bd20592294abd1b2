// Typed calls of cuDLA.
#pragma once

#include <cudla.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cudla, CULOAD_DETAIL_CUDA, {});

CULOAD_END_DETAIL
