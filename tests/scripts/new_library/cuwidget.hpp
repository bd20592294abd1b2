// cuWidget.
#pragma once

#include <cuwidget.h>

#include <cuload/cudart.hpp>

CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_CALLS(cuwidget, CULOAD_DETAIL_CUDA, {});

CULOAD_END_DETAIL
CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cuwidget {
  CULOAD_DETAIL_TAG(cuwidget);
};

using cuwidget_handle = basic_handle<cuwidget, cuwidgetHandle_t, detail::catalog::cuwidget_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_STATUS(cuwidget, cuwidgetStatus_t);

CULOAD_END_DETAIL
