// CUPTI.
#pragma once

#include "call/cupti.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cupti {
  CULOAD_DETAIL_TAG(cupti);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cupti, CUptiResult);

CULOAD_END_DETAIL
