// cuTensorNet.
#pragma once

#include "call/cutensornet.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cutensornet {
  CULOAD_DETAIL_TAG(cutensornet);
};

using cutensornet_handle =
    basic_handle<cutensornet, cutensornetHandle_t, detail::catalog::cutensornet_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cutensornet, cutensornetStatus_t);

CULOAD_END_DETAIL
