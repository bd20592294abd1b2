// The context in which a handle is created on a named device.
#pragma once

#include "handles.hpp"
#include "text/start_report.hpp"

CULOAD_BEGIN_DETAIL

/// Sets `context` to the primary context of that device. As after cudaSetDevice, that stays alive.
/// Returns the driver's status, and names the function that gave it.
inline int retain_primary_context(const exported& driver, int index, void*& context,
                                  const char*& function) {
  function = "cuInit";
  if (const int status = driver.call(function, 0U)) return status;
  int device = 0;
  function = "cuDeviceGet";
  if (const int status = driver.call(function, &device, index)) return status;
  function = "cuDevicePrimaryCtxRetain";
  return driver.call(function, &context, device);
}

/// Sets `context` to the one to make current for the device, unless the thread is on that device
/// already. Returns the failure, if there is one.
inline failure_ptr find_context_of(int index, const loaded_library& library, void*& context) {
  const arena_scope scope;
  if (index < 0) {
    return make_failure(failure::category::other, invalid_request_cause,
                        cat({"there is no device ", index, ": CUDA numbers them from 0"}));
  }
  const context_functions known = find_context_functions();
  if (current_context(known) && current_device(known) == index) return nullptr;

  start_attempt attempt = attempt_in(library, "", 0);
  // A library opens the driver at its first call, so it may not be loaded yet.
  if (!known.driver) open_driver_library(catalog::driver(), paths_to_driver(*attempt.paths));
  const exported driver = {find_context_functions().driver, os::find_symbol};
  const char* function = nullptr;
  const auto retain = [&] { return retain_primary_context(driver, index, context, function); };
  attempt.status = retain();
  if (attempt.status == 0) return nullptr;

  attempt.kind = attempt_kind::driver_call;
  attempt.function = function;
  attempt.device = {index, /*is_named=*/true};
  const optional<start_diagnosis> failed = retry_or_diagnose(attempt, retain);
  return failed ? to_failure(*failed) : nullptr;
}

CULOAD_END_DETAIL
