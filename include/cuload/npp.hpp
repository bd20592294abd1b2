// NPP. A function is called in whichever of its libraries exports it.
#pragma once

#include "call/npp.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag of the core library, which the others need.
struct npp {
  CULOAD_DETAIL_TAG(nppc);
};

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(npp, NppStatus);

/// A positive status is a warning.
template <>
constexpr int error_in(NppStatus status) {
  return status < 0 ? static_cast<int>(status) : 0;
}

CULOAD_END_DETAIL
