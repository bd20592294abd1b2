#pragma once

#include <cuload/cusolver.hpp>

#include "support.hpp"

/// Makes cusolverDnCreate fail with "not initialized". Checks the cause that cuload gives, and that
/// its message contains each of `parts`. Returns the failure.
inline cuload::failure check_cause(const std::string& cause, const strings& parts = {}) {
  set_standin(setting::create_status, CUSOLVER_STATUS_NOT_INITIALIZED);
  const auto handle = cuload::cusolver_dn_handle::try_create();
  REQUIRE_FALSE(handle.has_value());
  CHECK_MESSAGE(handle.error().cause == cause, handle.error().message);
  CHECK(handle.error().status_name == "CUSOLVER_STATUS_NOT_INITIALIZED");
  check_has_all(handle.error().message, parts);
  return handle.error();
}
