#include "cuwidget.h"

#ifndef CUWIDGET_MAJOR
#define CUWIDGET_MAJOR 2
#endif

struct cuwidgetContext {
  int factor = 2;
};

cuwidgetStatus_t cuwidgetVersion(int* major, int* minor) {
  *major = CUWIDGET_MAJOR;
  *minor = 5;
  return CUWIDGET_STATUS_SUCCESS;
}

cuwidgetStatus_t cuwidgetCreate(cuwidgetHandle_t* handle) {
  *handle = new cuwidgetContext;
  return CUWIDGET_STATUS_SUCCESS;
}

cuwidgetStatus_t cuwidgetDestroy(cuwidgetHandle_t handle) {
  delete handle;
  return CUWIDGET_STATUS_SUCCESS;
}

cuwidgetStatus_t cuwidgetScale(cuwidgetHandle_t handle, int* value) {
  if (*value < 0) return CUWIDGET_STATUS_NEGATIVE;
  *value *= handle->factor;
  return CUWIDGET_STATUS_SUCCESS;
}
