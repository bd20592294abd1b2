// cuWidget.
#pragma once

#include <cuwidget.h>

#include <cuload/cudart.hpp>

CULOAD_BEGIN

/// The tag for `load`, `need` and `library`.
struct cuwidget {
  static constexpr const char* name = "cuwidget";
  static constexpr version cuda = detail::headers_cuda;
};

using cuwidget_handle = basic_handle<cuwidget, cuwidgetHandle_t, detail::catalog::cuwidget_kind>;

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_DETAIL_LIBRARY(cuwidget);
CULOAD_DETAIL_STATUS(cuwidget, cuwidgetStatus_t);

CULOAD_END_DETAIL
