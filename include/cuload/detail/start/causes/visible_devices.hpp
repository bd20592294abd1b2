// Reads CUDA_VISIBLE_DEVICES as the driver does, and compares it with the GPUs that exist.
#pragma once

#include <cuload/detail/start/survey/evidence.hpp>

CULOAD_BEGIN_DETAIL
namespace causes {

/// The list ends at its first bad entry, so only the first decides whether any device is left.
enum class selection {
  selects_a_device,  ///< As does a variable that is not set.
  unchecked,         ///< There is no list of GPUs to compare it with.
  hides_all,         ///< On any machine: it is empty, negative, or neither a number nor a UUID.
  index_too_large,
  unknown_uuid,
  repeats_a_device,
};

inline bool has_repeated_entry(string_view list) {
  strings earlier;
  for (const string_view entry : split(list, ", ")) {
    if (contains(earlier, entry)) return true;
    earlier.push_back(entry);
  }
  return false;
}

/// NVML's count, or else that of the nodes that open; 0 where neither shows any.
inline std::size_t reachable_gpu_count(const evidence& seen) {
  if (!seen.installed.empty()) return seen.installed.size();
  std::size_t count = 0;
  for (const os::device_node& node : seen.nodes) {
    if (node.role == os::node_role::gpu && node.state == os::node_state::opens) ++count;
  }
  return count;
}

/// Any start of a UUID stands for it.
inline selection select_by_uuid(string_view entry, const vector<gpu_state>& gpus) {
  // The older name of an instance is MIG-<its GPU's UUID>/<number>/<number>.
  if (starts_with(entry, "MIG-GPU-")) entry = text_before(after(entry, "MIG-"), '/');
  bool all_are_known = !gpus.empty();
  for (const gpu_state& gpu : gpus) {
    strings uuids = gpu.mig_instances.value_or(strings{});
    uuids.push_back(gpu.uuid);
    for (const string& uuid : uuids) {
      if (starts_with(lower(uuid), lower(entry))) return selection::selects_a_device;
    }
    if (contains(uuids, "") || (gpu.mig_enabled && !gpu.mig_instances)) all_are_known = false;
  }
  return all_are_known ? selection::unknown_uuid : selection::unchecked;
}

/// For a process in which CUDA has no device.
inline selection selection_of(const evidence& seen) {
  if (!seen.visible_devices) return selection::selects_a_device;
  const string_view list = *seen.visible_devices;
  const string_view first = trim(text_before(list, ','));
  if (seen.init_status == cu::invalid_device && has_repeated_entry(list)) {
    return selection::repeats_a_device;
  }
  if (starts_with(first, "GPU-") || starts_with(first, "MIG-")) {
    return select_by_uuid(first, seen.installed);
  }
  if (leading(first, digits).empty()) return selection::hides_all;
  const std::uint64_t index = leading_number(first);
  const std::size_t count = reachable_gpu_count(seen);
  if (index == 0 || index < count) return selection::selects_a_device;
  return count == 0 ? selection::unchecked : selection::index_too_large;
}

/// For an index that is too large: whether it is the host's number for a GPU that is within reach.
inline bool is_hosts_index(const evidence& seen) {
  const string path = cat({"/dev/nvidia", leading_number(trim(*seen.visible_devices))});
  return any_of(seen.nodes, [&](const os::device_node& node) {
    return node.path == path && node.state == os::node_state::opens;
  });
}

inline bool variable_is_at_fault(const evidence& seen) {
  const selection chosen = selection_of(seen);
  return chosen != selection::selects_a_device && chosen != selection::unchecked;
}

}  // namespace causes
CULOAD_END_DETAIL
