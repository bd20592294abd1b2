// cuBLASMp.
#pragma once

#include "call/cublasmp.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cublasmp {
  CULOAD_DETAIL_TAG(cublasmp);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cublasmp, cublasMpStatus_t);

CULOAD_END_DETAIL
