// nvJPEG.
#pragma once

#include "call/nvjpeg.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvjpeg {
  CULOAD_DETAIL_TAG(nvjpeg);
};

using nvjpeg_handle = basic_handle<nvjpeg, nvjpegHandle_t, detail::catalog::nvjpeg_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvjpeg, nvjpegStatus_t);

CULOAD_END_DETAIL
