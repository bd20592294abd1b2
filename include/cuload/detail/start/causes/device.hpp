// The rules for a device that CUDA sees, but that is busy or that the library does not support.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "sharing.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// Whether it admits one process, and this is not known to be the one.
inline bool is_exclusive_to_others(const gpu_state& gpu) {
  return gpu.compute_mode == cu::exclusive_process && !gpu.has_context;
}

/// The process that keeps this one off the device; null if none is known to.
inline const process_use* exclusive_owner(const gpu_state& gpu, const evidence& seen) {
  if (!is_exclusive_to_others(gpu) || is_served_by_mps(gpu, seen)) return nullptr;
  for (const process_use& process : gpu.other_contexts) {
    // One with no name may be the MPS server, as long as nothing has failed.
    if (!process.name.empty() || something_failed(seen)) return &process;
  }
  return nullptr;
}

/// In exclusive mode the server has the device, and only its clients can use it.
inline rule_result busy_under_mps(const evidence& seen) {
  if (seen.mps.is_of_other_user) return mps_of_other_user(seen);
  if (seen.mps.owner) return ruled_out(kind::any_busy_device);
  return suspect(problem_with_pipe(kind::mps_has_device, seen.mps), reach_mps(seen));
}

/// An administrator chose the compute mode, so no fix for a device that works changes it.
inline rule_result device_busy(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (gpu && gpu->compute_mode == cu::prohibited) {
    return found(
        problem(kind::device_prohibited),
        first_then_administrator(seen, action::use_other_device, action::reset_compute_mode));
  }
  if (gpu && exclusive_owner(*gpu, seen)) return found(kind::device_owned, action::wait_for_device);
  const bool needs_mps = gpu && is_exclusive_to_others(*gpu) && is_served_by_mps(*gpu, seen);
  if (driver_error(seen) == cu::device_unavailable) {
    if (gpu && gpu->lacks_licence) return cannot_tell();
    if (needs_mps) return found(problem_with_pipe(kind::mps_has_device, seen.mps), reach_mps(seen));
    return unexplained(problem(kind::device_unavailable), fix(action::find_device_owner));
  }
  if (!gpu || row_of_status(seen)) return cannot_tell();
  if (needs_mps) return busy_under_mps(seen);
  if (is_exclusive_to_others(*gpu)) {
    return suspect(kind::device_may_be_owned, action::find_device_owner_on_host);
  }
  return ruled_out(kind::any_busy_device);
}

inline fix use_supporting_release(const gpu_client& client) {
  if (client.kind == client_kind::library)
    return fix(action::use_supporting_library, {client.name});
  return fix(action::use_supporting_program);
}

inline rule_result unsupported_device(const evidence& seen) {
  const code_assessment* code = seen.client_code;
  if (code && code->verdict == verdict::cannot_run) {
    return found(problem(kind::no_code_for_device), *code->advice);
  }
  if (seen.status_meaning == catalog::meaning::architecture) {
    return found(problem(kind::device_unsupported), use_supporting_release(seen.client));
  }
  if (code && (code->verdict == verdict::native || code->verdict == verdict::jit)) {
    return ruled_out(kind::any_unsupported_device);
  }
  return cannot_tell();
}

}  // namespace causes
CULOAD_END_DETAIL
