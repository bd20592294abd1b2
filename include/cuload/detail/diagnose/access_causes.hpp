// The rule for GPUs that exist but cannot be reached: services, device nodes and permissions.
#pragma once

#include "rule.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline constexpr string_view nvidia_node_prefix = "/dev/nvidia";

/// WSL and Jetson have nodes with other names.
inline bool is_nvidia_node(const os::device_node& node) {
  return starts_with(node.path, nvidia_node_prefix);
}

/// /dev/nvidia0 and the like.
inline bool is_gpu_node(const os::device_node& node) {
  return is_nvidia_node(node) && only(after(node.path, nvidia_node_prefix), digits);
}

inline bool is_usable_gpu_node(const os::device_node& node) {
  return is_gpu_node(node) && node.usable;
}

/// The first node that CUDA needs and this user may not open; null if there is none.
inline const os::device_node* forbidden_node(const std::vector<os::device_node>& nodes) {
  const bool has_usable_gpu = std::any_of(nodes.begin(), nodes.end(), is_usable_gpu_node);
  for (const os::device_node& node : nodes) {
    // A batch system closes the GPUs of other jobs on purpose.
    if (has_usable_gpu && is_gpu_node(node)) continue;
    if (node.exists && !node.usable) return &node;
  }
  return nullptr;
}

inline fix fix_for_forbidden(const os::device_node& node) {
  if (node.group == "root") return fix(action::open_device_node, {node.path});
  return fix(action::join_group, {node.group});
}

/// Empty on a system that has nodes of another kind, and so does not need NVIDIA's.
inline strings missing_nodes(const std::vector<os::device_node>& nodes) {
  strings missing;
  for (const os::device_node& node : nodes) {
    if (!is_nvidia_node(node)) return {};
    if (!node.exists) missing.push_back(node.path);
  }
  return missing;
}

inline bool missing_nodes_could_explain(const evidence& seen) {
  if (seen.init_status == cu::unknown || seen.init_status == cu::operating_system) return true;
  // The driver makes /dev/nvidiactl even where there is no GPU, so only the kernel module shows
  // that one exists.
  const bool gpu_is_unreachable =
      seen.driver.kernel_module.known() && seen.installed.empty() && !seen.visible_devices;
  return seen.init_status == cu::no_device && gpu_is_unreachable;
}

inline rule_result device_access(const evidence& seen) {
  if (cuda_started(seen)) return cannot_tell();
  if (seen.init_status == cu::system_not_ready) {
    return found(kind::service_not_running, action::start_fabric_manager);
  }
  if (seen.init_status == cu::mps_connection_failed) {
    return found(kind::mps_unreachable, action::start_mps);
  }
  if (const os::device_node* node = forbidden_node(seen.nodes)) {
    return found(problem(kind::device_node_forbidden).with_file(node->path).with_found(node->group),
                 fix_for_forbidden(*node));
  }
  const strings missing = missing_nodes(seen.nodes);
  if (!missing.empty() && missing_nodes_could_explain(seen)) {
    return found(problem(kind::device_nodes_missing).with_names(missing),
                 fix(action::create_device_nodes));
  }
  if (seen.nvml_status == nv::no_permission) {
    return found(kind::nvml_forbidden, action::allow_gpus);
  }
  if (seen.init_status == cu::unknown && seen.has_kernel_modules) {
    return suspect(kind::uvm_module_stuck, action::reload_uvm_module);
  }
  return cannot_tell();
}

}  // namespace causes
CULOAD_END_DETAIL
