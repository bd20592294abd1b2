// cuDLA.
#pragma once

#include "call/cudla.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudla {
  CULOAD_DETAIL_TAG(cudla);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cudla, cudlaStatus);

CULOAD_END_DETAIL
