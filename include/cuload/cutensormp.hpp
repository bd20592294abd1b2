// cuTENSORMp, which has cuTENSOR's statuses.
#pragma once

#include "call/cutensormp.hpp"
#include "cutensor.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cutensormp {
  CULOAD_DETAIL_TAG(cutensormp);
};

CULOAD_END
