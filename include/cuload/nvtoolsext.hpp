// The library of NVTX 1 and 2. NVTX 3 is header-only, and needs no loading.
#pragma once

#include "call/nvtoolsext.hpp"
#include "cuload.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvtoolsext {
  CULOAD_DETAIL_TAG(nvtoolsext);
};

CULOAD_END
