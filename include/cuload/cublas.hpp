// cuBLAS and cuBLASLt.
#pragma once

#include "call/cublas.hpp"
#include "cudart.hpp"

#if CUDART_VERSION >= 10010
#include "call/cublaslt.hpp"
#endif

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cublas {
  CULOAD_DETAIL_TAG(cublas);
};

using cublas_handle = basic_handle<cublas, cublasHandle_t, detail::catalog::cublas_kind>;

#if CUDART_VERSION >= 10010
struct cublaslt : cublas {
  static constexpr const char* name = "cublaslt";
};

using cublaslt_handle = basic_handle<cublaslt, cublasLtHandle_t, detail::catalog::cublaslt_kind>;
#endif

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cublas, cublasStatus_t);

CULOAD_END_DETAIL
