// cuStateVec.
#pragma once

#include "call/custatevec.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct custatevec {
  CULOAD_DETAIL_TAG(custatevec);
};

using custatevec_handle =
    basic_handle<custatevec, custatevecHandle_t, detail::catalog::custatevec_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(custatevec, custatevecStatus_t);

CULOAD_END_DETAIL
