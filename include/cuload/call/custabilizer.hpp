// Typed calls of cuStabilizer.
#pragma once

#include <custabilizer.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(custabilizer, CULOAD_DETAIL_CUDA,
                    {CUSTABILIZER_MAJOR, CUSTABILIZER_MINOR, CUSTABILIZER_PATCH});

CULOAD_END_DETAIL
