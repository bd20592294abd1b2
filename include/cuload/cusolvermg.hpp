// cuSOLVERMg, which has cuSOLVER's statuses.
#pragma once

#include "call/cusolvermg.hpp"
#include "cusolver.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cusolvermg {
  CULOAD_DETAIL_TAG(cusolvermg);
};

CULOAD_END
