// The rules for a GPU that is shared through MPS or as a vGPU.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "device_memory.hpp"
#include "local_fixes.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// In a container the server's pid is the host's, and has no name. The pipe then vouches for it.
inline bool is_served_by_mps(const gpu_state& gpu, const evidence& seen) {
  for (const process_use& process : gpu.other_contexts) {
    if (starts_with(process.name, "nvidia-cuda-mps")) return true;
    if (process.name.empty() && seen.mps.owner) return true;
  }
  return gpu.has_mps_clients;
}

inline problem problem_with_pipe(kind what, const mps_pipe& pipe) {
  if (!pipe.owner) return problem(what).with_file(pipe.directory);
  return problem(what).with_file(pipe.directory).with_found(*pipe.owner);
}

/// Never a restart of the daemon, which would end the work of its other clients.
inline fix reach_mps(const evidence& seen) {
  const mps_pipe& pipe = seen.mps;
  if (pipe.is_of_other_user) return fix(action::run_as_mps_user, {*pipe.owner});
  if (seen.where.container) return fix(action::share_mps_with_container);
  if (!pipe.owner) return fix(action::name_mps_directory);
  return fix(action::read_mps_log);
}

inline rule_result mps_refused(const evidence& seen) {
  if (driver_error(seen) != cu::mps_connection_failed) return cannot_tell();
  const kind what = seen.mps.is_of_other_user ? kind::mps_refused_user : kind::mps_unreachable;
  return found(problem_with_pipe(what, seen.mps), reach_mps(seen));
}

/// A daemon serves one user at a time, and keeps the clients of any other waiting.
inline rule_result mps_of_other_user(const evidence& seen) {
  if (!seen.mps.is_of_other_user) return cannot_tell();
  return suspect(problem_with_pipe(kind::mps_of_other_user, seen.mps), reach_mps(seen));
}

/// For a driver that hung or crashed, as a client does that cannot share memory with its server.
inline rule_result mps_behind_stuck_driver(const evidence& seen) {
  if (!seen.mps.owner || seen.mps.is_of_other_user) return mps_of_other_user(seen);
  return suspect(problem_with_pipe(kind::mps_in_use, seen.mps), reach_mps(seen));
}

/// A vGPU runs for a while without its licence, so a context that works, or a full device, leaves
/// the licence a suspect.
inline rule_result unlicensed_vgpu(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (!gpu || !gpu->lacks_licence) return cannot_tell();
  const problem what(kind::vgpu_unlicensed);
  const fix advice = first_then_administrator(seen, action::check_licence, action::repair_licence);
  const int status = driver_error(seen);
  if (status == cu::device_unavailable || status == cu::device_not_licensed)
    return found(what, advice);
  const bool has_other_sign = status > cu::success || seen.context_status == cu::success ||
                              is_full(*gpu) || status_blames_device_memory(seen);
  return has_other_sign ? suspect(what, advice) : found(what, advice);
}

}  // namespace causes
CULOAD_END_DETAIL
