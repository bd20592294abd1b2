// The rules for a device that CUDA sees, but that is busy or that the library does not support.
#pragma once

#include "rule.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// Whether it admits one process, and this is not known to be the one.
inline bool is_exclusive_to_others(const gpu_state& gpu) {
  return gpu.compute_mode == cu::exclusive_process && !gpu.has_context;
}

/// The process that keeps this one off the device; null if none is known to.
inline const process_memory* exclusive_owner(const gpu_state& gpu) {
  if (!is_exclusive_to_others(gpu)) return nullptr;
  for (const process_memory& process : gpu.other_contexts) {
    // The MPS server shares the device among its clients.
    if (!starts_with(process.name, "nvidia-cuda-mps")) return &process;
  }
  return nullptr;
}

inline rule_result device_busy(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (gpu && gpu->compute_mode == cu::prohibited) {
    return found(kind::device_prohibited, action::reset_compute_mode);
  }
  if (gpu && exclusive_owner(*gpu)) {
    return found(problem(kind::device_owned),
                 fix(action::wait_for_device).followed_by(fix(action::reset_compute_mode)));
  }
  if (seen.init_status == cu::device_unavailable || seen.context_status == cu::device_unavailable) {
    return found(kind::device_unavailable, action::find_device_owner);
  }
  if (!gpu) return cannot_tell();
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
  const std::optional<code_assessment>& code = seen.client_code;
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
