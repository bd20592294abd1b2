// cuSOLVERMp, which has cuSOLVER's statuses.
#pragma once

#include "call/cusolvermp.hpp"
#include "cusolver.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cusolvermp {
  CULOAD_DETAIL_TAG(cusolvermp);
};

CULOAD_END
