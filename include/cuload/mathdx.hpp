// libmathdx.
#pragma once

#include "call/mathdx.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct mathdx {
  CULOAD_DETAIL_TAG(mathdx);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(mathdx, commondxStatusType);

CULOAD_END_DETAIL
