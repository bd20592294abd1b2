// cuDSS.
#pragma once

#include "call/cudss.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudss {
  CULOAD_DETAIL_TAG(cudss);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cudss, cudssStatus_t);

CULOAD_END_DETAIL
