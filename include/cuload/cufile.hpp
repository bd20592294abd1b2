// cuFile.
#pragma once

#include "call/cufile.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cufile {
  CULOAD_DETAIL_TAG(cufile);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cufile, CUfileError_t);

template <>
constexpr int error_in(CUfileError_t status) {
  return static_cast<int>(status.err);
}

CULOAD_END_DETAIL
