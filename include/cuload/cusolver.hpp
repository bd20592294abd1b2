// cuSOLVER, dense and sparse.
#pragma once

#include "call/cusolver.hpp"
#include "cublas.hpp"
#include "cusparse.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cusolver {
  CULOAD_DETAIL_TAG(cusolver);
};

using cusolver_dn_handle =
    basic_handle<cusolver, cusolverDnHandle_t, detail::catalog::cusolver_dn_kind>;
using cusolver_sp_handle =
    basic_handle<cusolver, cusolverSpHandle_t, detail::catalog::cusolver_sp_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cusolver, cusolverStatus_t);

CULOAD_END_DETAIL
