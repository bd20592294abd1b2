// cuRAND's host API.
#pragma once

#include "call/curand.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct curand {
  CULOAD_DETAIL_TAG(curand);
};

/// A generator of the type CURAND_RNG_PSEUDO_DEFAULT. `adopt` takes one of any type.
using curand_handle = basic_handle<curand, curandGenerator_t, detail::catalog::curand_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(curand, curandStatus_t);

CULOAD_END_DETAIL
