// cuTENSORMg, which has cuTENSOR's statuses.
#pragma once

#include "call/cutensormg.hpp"
#include "cutensor.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cutensormg {
  CULOAD_DETAIL_TAG(cutensormg);
};

CULOAD_END
