// NCCL.
#pragma once

#include "call/nccl.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nccl {
  CULOAD_DETAIL_TAG(nccl);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nccl, ncclResult_t);

CULOAD_END_DETAIL
