// cuDSS.
#pragma once

#include "call/cudss.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cudss {
  CULOAD_DETAIL_TAG(cudss);
};

using cudss_handle = basic_handle<cudss, cudssHandle_t, detail::catalog::cudss_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cudss, cudssStatus_t);

CULOAD_END_DETAIL
