// Typed calls of cuSPARSE.
#pragma once

#include <cusparse.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

#ifdef CUSPARSE_VER_MAJOR
CULOAD_DETAIL_CALLS(cusparse, CULOAD_DETAIL_CUDA,
                    {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH});
#else
CULOAD_DETAIL_CALLS(cusparse, CULOAD_DETAIL_CUDA, {});
#endif

CULOAD_END_DETAIL
