// The rules for a GPU that is broken. Only a failure makes its record count against it.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "local_fixes.hpp"
#include "visible_devices.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// The device in use; where CUDA has none, any that is installed may be the one.
inline vector<const gpu_state*> gpus_involved(const evidence& seen) {
  vector<const gpu_state*> gpus;
  if (!something_failed(seen)) return gpus;
  if (const gpu_state* gpu = device_in_use(seen)) return {gpu};
  for (const gpu_state& gpu : seen.installed) gpus.push_back(&gpu);
  return gpus;
}

inline rule_result lost_gpu(const evidence& seen) {
  const bool has_other_reason = !init_failed_vaguely(seen) || variable_is_at_fault(seen);
  if (init_failed(seen) && has_other_reason) return cannot_tell();
  for (const gpu_state* gpu : gpus_involved(seen)) {
    if (gpu->fault == nv::success) continue;
    const action_id repair =
        gpu->fault == nv::reset_required ? action::reset_gpu : action::check_hardware;
    return found(problem(kind::gpu_broken).with_expected(gpu->index).with_found(gpu->fault),
                 first_then_administrator(seen, action::avoid_faulty_gpu, repair));
  }
  return cannot_tell();
}

/// A GPU goes on working after most such errors, so they are never the cause by themselves.
inline rule_result gpu_with_errors(const evidence& seen) {
  for (const gpu_state* gpu : gpus_involved(seen)) {
    if (gpu->awaits_recovery) {
      return suspect(problem(kind::gpu_awaits_recovery).with_expected(gpu->index),
                     first_then_administrator(seen, action::avoid_faulty_gpu, action::reset_gpu));
    }
    if (gpu->uncorrected_errors == 0) continue;
    return suspect(
        problem(kind::gpu_had_memory_errors)
            .with_expected(gpu->index)
            .with_found(gpu->uncorrected_errors),
        first_then_administrator(seen, action::avoid_faulty_gpu, action::read_kernel_log));
  }
  return cannot_tell();
}

}  // namespace causes
CULOAD_END_DETAIL
