// cuTENSOR.
#pragma once

#include "call/cutensor.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cutensor {
  CULOAD_DETAIL_TAG(cutensor);
};

#if CUTENSOR_MAJOR >= 2
using cutensor_handle = basic_handle<cutensor, cutensorHandle_t, detail::catalog::cutensor_kind>;
#endif

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cutensor, cutensorStatus_t);

CULOAD_END_DETAIL
