// Typed calls of cuDSS.
#pragma once

#include <cudss.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cudss, CULOAD_DETAIL_CUDA,
                    {CUDSS_VERSION_MAJOR, CUDSS_VERSION_MINOR, CUDSS_VERSION_PATCH});

CULOAD_END_DETAIL
