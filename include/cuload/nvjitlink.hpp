// nvJitLink, from CUDA 12 on.
#pragma once

#include "call/nvjitlink.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvjitlink {
  CULOAD_DETAIL_TAG(nvjitlink);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvjitlink, nvJitLinkResult);

CULOAD_END_DETAIL
