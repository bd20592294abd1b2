// cuStabilizer.
#pragma once

#include "call/custabilizer.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct custabilizer {
  CULOAD_DETAIL_TAG(custabilizer);
};

using custabilizer_handle =
    basic_handle<custabilizer, custabilizerHandle_t, detail::catalog::custabilizer_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(custabilizer, custabilizerStatus_t);

CULOAD_END_DETAIL
