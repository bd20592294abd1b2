// Typed calls of cuTENSORMg, which has cuTENSOR's statuses.
#pragma once

#include <cutensorMg.h>

#include "cutensor.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cutensormg, CULOAD_DETAIL_CUDA,
                    {CUTENSOR_MAJOR, CUTENSOR_MINOR, CUTENSOR_PATCH});

CULOAD_END_DETAIL
