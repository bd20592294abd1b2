// Typed calls of NVSHMEM's host library, which has no statuses.
#pragma once

#include <nvshmem_host.h>

#include "cudart.hpp"

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(nvshmem_host, CULOAD_DETAIL_CUDA, {});

CULOAD_END_DETAIL
