// NVSHMEM's host library, which has no statuses.
#pragma once

#include "call/nvshmem.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvshmem {
  CULOAD_DETAIL_TAG(nvshmem_host);
};

CULOAD_END
