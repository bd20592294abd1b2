// Typed calls of NCCL.
#pragma once

#include <nccl.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nccl, CULOAD_DETAIL_CUDA, {NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH});

CULOAD_END_DETAIL
