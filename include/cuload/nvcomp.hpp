// nvCOMP's C API.
#pragma once

#include "call/nvcomp.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvcomp {
  CULOAD_DETAIL_TAG(nvcomp);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvcomp, nvcompStatus_t);

CULOAD_END_DETAIL
