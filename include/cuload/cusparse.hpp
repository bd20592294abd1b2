// cuSPARSE.
#pragma once

#include "call/cusparse.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cusparse {
  CULOAD_DETAIL_TAG(cusparse);
};

using cusparse_handle = basic_handle<cusparse, cusparseHandle_t, detail::catalog::cusparse_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cusparse, cusparseStatus_t);

CULOAD_END_DETAIL
