// nvJPEG.
#pragma once

#include "call/nvjpeg.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvjpeg {
  CULOAD_DETAIL_TAG(nvjpeg);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvjpeg, nvjpegStatus_t);

CULOAD_END_DETAIL
