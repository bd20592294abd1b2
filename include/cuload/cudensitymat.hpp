// cuDensityMat.
#pragma once

#include "call/cudensitymat.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudensitymat {
  CULOAD_DETAIL_TAG(cudensitymat);
};

using cudensitymat_handle =
    basic_handle<cudensitymat, cudensitymatHandle_t, detail::catalog::cudensitymat_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cudensitymat, cudensitymatStatus_t);

CULOAD_END_DETAIL
