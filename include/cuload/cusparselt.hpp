// cuSPARSELt, which has cuSPARSE's statuses.
#pragma once

#include "call/cusparselt.hpp"
#include "cusparse.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cusparselt {
  CULOAD_DETAIL_TAG(cusparselt);
};

CULOAD_END
