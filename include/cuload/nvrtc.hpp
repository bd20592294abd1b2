// NVRTC, with its builtins.
#pragma once

#include "call/nvrtc.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvrtc {
  CULOAD_DETAIL_TAG(nvrtc);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvrtc, nvrtcResult);

CULOAD_END_DETAIL
