// The rule for GPUs that exist but cannot be reached: device nodes and permissions.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "local_fixes.hpp"
#include "visible_devices.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline bool refuses_to_open(const os::device_node& node) {
  return node.state == os::node_state::blocked || node.state == os::node_state::denied ||
         node.state == os::node_state::dead;
}

inline bool is_open_gpu_node(const os::device_node& node) {
  return node.role == os::node_role::gpu && node.state == os::node_state::opens;
}

/// The first node that CUDA needs and cannot open; null if there is none.
inline const os::device_node* closed_node(const vector<os::device_node>& nodes) {
  const bool has_open_gpu = any_of(nodes, is_open_gpu_node);
  for (const os::device_node& node : nodes) {
    // A batch system closes the GPUs of other jobs on purpose.
    if (has_open_gpu && node.role == os::node_role::gpu) continue;
    if (node.role != os::node_role::render && refuses_to_open(node)) return &node;
  }
  return nullptr;
}

inline problem problem_with_node(kind what, const os::device_node& node) {
  return problem(what).with_file(node.path).with_found(node.group).with_error(node.failure);
}

/// For a node whose mode keeps this user out.
inline fix join_group_of(const os::device_node& node, const evidence& seen) {
  const surroundings& where = seen.where;
  constexpr std::uint32_t unmapped_group = 65534;  // what a user namespace shows for the host's
  if (node.group_id == 0) return by_administrator(seen, fix(action::open_device_node, {node.path}));
  if (where.is_in(container_kind::kubernetes))
    return fix(action::add_group_to_pod, {node.group_id});
  if (where.is_in(container_kind::podman) && node.group_id == unmapped_group) {
    return fix(action::add_group_to_container, {"keep-groups"});
  }
  if (where.is_in(container_kind::podman) || where.is_in(container_kind::docker)) {
    return fix(action::add_group_to_container, {node.group_id});
  }
  if (node.group_id == unmapped_group) return fix(action::keep_host_groups);
  return by_administrator(seen, fix(action::join_group, {node.group}));
}

inline rule_result why_denied(const os::device_node& node, const evidence& seen) {
  if (!node.mode_admits_all) {
    return found(problem_with_node(kind::device_node_forbidden, node), join_group_of(node, seen));
  }
  const bool has_labels =
      seen.where.is_in(container_kind::podman) || seen.where.is_in(container_kind::docker);
  return found(problem_with_node(kind::device_node_confined, node),
               has_labels ? fix(action::disable_container_label)
                          : by_administrator(seen, action::allow_in_security_policy));
}

/// A scheduler closes only the GPUs' own nodes, by a cgroup or by their mode. A container that lost
/// its rules has none open.
inline bool is_closed_by_scheduler(const os::device_node& node, const evidence& seen) {
  return seen.where.scheduler && node.role == os::node_role::gpu &&
         node.state != os::node_state::dead;
}

/// The rule for a job that is kept from every GPU, as it should be.
inline rule_result withheld_from_job(const evidence& seen) {
  if (!init_failed_vaguely(seen) || job_is_with_gpu(seen)) return cannot_tell();
  const os::device_node* node = closed_node(seen.nodes);
  if (!node || !is_closed_by_scheduler(*node, seen)) return cannot_tell();
  if (node->state == os::node_state::denied && !job_is_without_gpu(seen)) return cannot_tell();
  return found(problem_with_node(kind::job_has_no_gpu, *node), ask_scheduler_for_gpu(seen));
}

inline rule_result why_blocked(const os::device_node& node, const evidence& seen) {
  if (node.role == os::node_role::gpu && !seen.kernel.excluded_gpus.empty()) {
    return found(problem(kind::node_of_excluded_gpu)
                     .with_file(node.path)
                     .with_found(seen.kernel.excluded_gpus),
                 by_administrator(seen, action::review_excluded_gpus));
  }
  const problem what = problem_with_node(kind::device_node_blocked, node);
  if (is_closed_by_scheduler(node, seen))
    return found(what, by_administrator(seen, action::allow_in_cgroup));
  if (!seen.where.container) return found(what, fix(action::leave_device_cgroup));
  const fix lasting = by_administrator(seen, action::keep_device_cgroup);
  return found(problem_with_node(kind::device_cgroup_reset, node),
               restart_container(seen).followed_by(fix(action::if_it_recurs).followed_by(lasting)));
}

/// Without the kernel module every node is dead, and the module is what to report.
inline rule_result why_dead(const os::device_node& node, const evidence& seen) {
  if (!seen.driver.kernel_module.known()) return cannot_tell();
  const problem what = problem_with_node(kind::device_node_dead, node);
  if (node.role != os::node_role::uvm) return unexplained(what, read_kernel_log(seen));
  const fix reload = by_administrator(seen, action::reload_uvm_module);
  // The module gets a new device number at each load, and a container keeps the old one.
  if (!seen.where.container) return found(what, reload);
  return found(what,
               restart_container(seen).followed_by(fix(action::if_it_recurs).followed_by(reload)));
}

/// The node of nvidia_uvm, if it leads to another driver or to none; else null.
inline const os::device_node* stale_node(const evidence& seen) {
  const std::uint32_t current = seen.kernel.uvm_major_number;
  if (current == 0 || seen.where.in_gvisor) return nullptr;
  for (const os::device_node& node : seen.nodes) {
    if (node.role != os::node_role::uvm || node.major_number == 0) continue;
    if (node.major_number != current) return &node;
  }
  return nullptr;
}

inline rule_result why_stale(const os::device_node& node, const evidence& seen) {
  const problem what = problem(kind::device_node_stale)
                           .with_file(node.path)
                           .with_found(node.major_number)
                           .with_expected(seen.kernel.uvm_major_number);
  if (!seen.where.container) return found(what, fix(action::create_device_nodes));
  const fix lasting = by_administrator(seen, action::regenerate_cdi);
  return found(what,
               restart_container(seen).followed_by(fix(action::if_it_recurs).followed_by(lasting)));
}

inline strings missing_nodes(const evidence& seen) {
  strings missing;
  if (!uses_nvidia_module(seen)) return missing;
  for (const os::device_node& node : seen.nodes) {
    if (node.state == os::node_state::missing) missing.push_back(node.path);
  }
  return missing;
}

inline bool missing_nodes_could_explain(const evidence& seen) {
  if (seen.init_status == cu::unknown || seen.init_status == cu::operating_system) return true;
  // A job or a container that was given no GPU should have no nodes.
  if (ask_for_gpu(seen) && !has_gpu_node(seen)) return false;
  // The driver makes /dev/nvidiactl even where there is no GPU, so only the kernel module shows
  // that one exists.
  const bool gpu_is_unreachable =
      seen.driver.kernel_module.known() && seen.installed.empty() && !variable_is_at_fault(seen);
  return seen.init_status == cu::no_device && gpu_is_unreachable;
}

/// nvidia-modprobe is set-uid, so it needs no root; but a container disarms it.
inline fix provide_nodes(const evidence& seen) {
  if (!seen.where.container) {
    fix create(action::create_device_nodes);
    const bool may_have_private_devices = seen.where.under_systemd && !has_gpu_node(seen);
    if (!may_have_private_devices) return create;
    return fix(action::share_devices_with_service).followed_by(create);
  }
  if (!has_gpu_node(seen)) return *ask_for_gpu(seen);
  return fix(action::create_nodes_on_host).followed_by(restart_container(seen));
}

inline rule_result device_access(const evidence& seen) {
  if (!init_failed_vaguely(seen)) return cannot_tell();
  if (const os::device_node* node = stale_node(seen)) return why_stale(*node, seen);
  if (const os::device_node* node = closed_node(seen.nodes)) {
    if (node->state == os::node_state::blocked) return why_blocked(*node, seen);
    if (node->state == os::node_state::denied) return why_denied(*node, seen);
    return why_dead(*node, seen);
  }
  const strings missing = missing_nodes(seen);
  if (!missing.empty() && missing_nodes_could_explain(seen)) {
    return found(problem(kind::device_nodes_missing).with_names(missing), provide_nodes(seen));
  }
  if (seen.nvml_status == nv::no_permission) {
    return found(problem(kind::nvml_forbidden),
                 ask_for_gpu(seen).value_or(by_administrator(seen, action::allow_gpus)));
  }
  return cannot_tell();
}

}  // namespace causes
CULOAD_END_DETAIL
