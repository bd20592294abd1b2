// nvImageCodec.
#pragma once

#include "call/nvimgcodec.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvimgcodec {
  CULOAD_DETAIL_TAG(nvimgcodec);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvimgcodec, nvimgcodecStatus_t);

CULOAD_END_DETAIL
