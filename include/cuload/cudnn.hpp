// cuDNN 7, 8 and 9.
#pragma once

#include "call/cudnn.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudnn {
  CULOAD_DETAIL_TAG(cudnn);
};

using cudnn_handle = basic_handle<cudnn, cudnnHandle_t, detail::catalog::cudnn_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cudnn, cudnnStatus_t);

CULOAD_END_DETAIL
