// Fixes that depend on where the user is, and on what they may do there.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "rule.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// A step that takes root on the host, addressed to whoever can take it.
inline fix by_administrator(const evidence& seen, const fix& step) {
  const surroundings& where = seen.where;
  if (where.is_in(container_kind::notebook)) return fix(action::ask_provider).followed_by(step);
  if (where.scheduler || where.is_in(container_kind::kubernetes)) {
    return fix(action::ask_administrator).followed_by(step);
  }
  if (where.container) return fix(action::on_host).followed_by(step);
  if (where.is_root) return step;
  return fix(action::as_root).followed_by(step);
}

inline fix by_administrator(const evidence& seen, action_id step) {
  return by_administrator(seen, fix(step));
}

/// What the user can try alone, and then what takes root.
inline fix first_then_administrator(const evidence& seen, action_id first, action_id last_resort) {
  return fix(first).followed_by(by_administrator(seen, last_resort));
}

inline bool job_is_without_gpu(const evidence& seen) {
  return seen.where.scheduler && !seen.where.job_has_gpu.value_or(true);
}

inline bool job_is_with_gpu(const evidence& seen) { return seen.where.job_has_gpu.value_or(false); }

/// For a process in a job.
inline fix ask_scheduler_for_gpu(const evidence& seen) {
  const batch_scheduler& scheduler = *seen.where.scheduler;
  return fix(action::submit_with_gpu, {scheduler.name, scheduler.gpu_option, scheduler.launcher});
}

/// For a process in a container.
inline fix ask_runtime_for_gpu(const evidence& seen) {
  const surroundings& where = seen.where;
  if (where.is_in(container_kind::notebook)) return fix(action::choose_gpu_runtime);
  if (where.is_in(container_kind::kubernetes)) return fix(action::request_gpu_for_pod);
  return fix(action::start_container_with_gpu, {where.container->gpu_option});
}

/// Empty where nothing hands out GPUs, or where it is known to have given one.
inline optional<fix> ask_for_gpu(const evidence& seen) {
  if (job_is_without_gpu(seen)) return ask_scheduler_for_gpu(seen);
  if (seen.where.container) return ask_runtime_for_gpu(seen);
  if (seen.where.scheduler && !job_is_with_gpu(seen)) return ask_scheduler_for_gpu(seen);
  return std::nullopt;
}

inline fix restart_container(const evidence& seen) {
  if (seen.where.is_in(container_kind::notebook)) return fix(action::restart_notebook);
  if (seen.where.is_in(container_kind::kubernetes)) return fix(action::recreate_pod);
  return fix(action::restart_container);
}

/// A container or a job sees only the instances that it was given, so others may exist.
inline fix provide_mig_instance(const evidence& seen) {
  fix create = by_administrator(seen, action::create_mig_instance);
  if (!seen.where.container && !seen.where.scheduler) return create;
  return fix(action::ask_for_mig_instance).followed_by(create);
}

inline fix read_kernel_log(const evidence& seen) {
  return first_then_administrator(seen, action::run_nvidia_smi, action::read_kernel_log);
}

}  // namespace causes
CULOAD_END_DETAIL
