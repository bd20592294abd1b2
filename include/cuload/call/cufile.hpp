// Typed calls of cuFile.
#pragma once

#include <cufile.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cufile, CULOAD_DETAIL_CUDA, {});

CULOAD_END_DETAIL
