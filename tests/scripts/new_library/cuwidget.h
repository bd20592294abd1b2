// The header that the vendor of the stand-in would ship.
#pragma once

enum cuwidgetStatus_t {
  CUWIDGET_STATUS_SUCCESS,
  CUWIDGET_STATUS_ALLOC_FAILED,
  CUWIDGET_STATUS_NEGATIVE
};
using cuwidgetHandle_t = struct cuwidgetContext*;  // NOLINT(readability-identifier-naming)

extern "C" {
cuwidgetStatus_t cuwidgetVersion(int* major, int* minor);
cuwidgetStatus_t cuwidgetCreate(cuwidgetHandle_t* handle);
cuwidgetStatus_t cuwidgetDestroy(cuwidgetHandle_t handle);
cuwidgetStatus_t cuwidgetScale(cuwidgetHandle_t handle, int* value);
}
