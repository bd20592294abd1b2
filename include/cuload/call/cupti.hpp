// Typed calls of CUPTI.
#pragma once

#include <cupti.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cupti, CULOAD_DETAIL_CUDA, {});

CULOAD_END_DETAIL
