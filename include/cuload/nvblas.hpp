// NVBLAS. Its functions have the names of any BLAS, so call them with CULOAD_FN_IN.
#pragma once

#include <nvblas.h>

#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvblas {
  static constexpr const char* name = "nvblas";
  static constexpr version cuda = cudart::cuda;
};

CULOAD_END
