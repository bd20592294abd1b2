// cuPauliProp.
#pragma once

#include "call/cupauliprop.hpp"
#include "cudart.hpp"

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cupauliprop {
  CULOAD_DETAIL_TAG(cupauliprop);
};

using cupauliprop_handle =
    basic_handle<cupauliprop, cupaulipropHandle_t, detail::catalog::cupauliprop_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cupauliprop, cupaulipropStatus_t);

CULOAD_END_DETAIL
