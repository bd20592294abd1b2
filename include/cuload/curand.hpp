// cuRAND's host API.
#pragma once

#include "call/curand.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct curand {
  CULOAD_DETAIL_TAG(curand);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(curand, curandStatus_t);

CULOAD_END_DETAIL
