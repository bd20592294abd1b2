// The kinds of handle. Every create is int(void**), every destroy int(void*).
#pragma once

#include <cstddef>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

struct handle_kind {
  const char* library;
  const char* create;
  const char* destroy;
  const char* set_stream;  // null where each call takes its own stream
};

enum handle_index : std::size_t {
  cublas_kind,
  cublaslt_kind,
  cusolver_dn_kind,
  cusolver_sp_kind,
  cusparse_kind,
  cudnn_kind,
  handle_kind_count
};

inline constexpr handle_kind handle_kinds[handle_kind_count] = {
    {"cublas", "cublasCreate_v2", "cublasDestroy_v2", "cublasSetStream_v2"},
    {"cublaslt", "cublasLtCreate", "cublasLtDestroy", nullptr},
    {"cusolver", "cusolverDnCreate", "cusolverDnDestroy", "cusolverDnSetStream"},
    {"cusolver", "cusolverSpCreate", "cusolverSpDestroy", "cusolverSpSetStream"},
    {"cusparse", "cusparseCreate", "cusparseDestroy", "cusparseSetStream"},
    {"cudnn", "cudnnCreate", "cudnnDestroy", "cudnnSetStream"},
};

}  // namespace catalog
CULOAD_END_DETAIL
