// nvJPEG2000.
#pragma once

#include "call/nvjpeg2k.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct nvjpeg2k {
  CULOAD_DETAIL_TAG(nvjpeg2k);
};

using nvjpeg2k_handle = basic_handle<nvjpeg2k, nvjpeg2kHandle_t, detail::catalog::nvjpeg2k_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(nvjpeg2k, nvjpeg2kStatus_t);

CULOAD_END_DETAIL
