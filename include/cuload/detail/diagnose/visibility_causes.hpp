// The rule for a device that CUDA does not see: absent, hidden, or in MIG mode with no instance.
#pragma once

#include "rule.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// CUDA_VISIBLE_DEVICES. For these rules, no value is as good as one that names device 0.
inline string_view visible_list(const evidence& seen) {
  if (!seen.visible_devices) return "0";
  return trim(*seen.visible_devices);
}

/// An empty list, or one that starts with a negative number.
inline bool hides_all_on_purpose(string_view list) { return list.empty() || list[0] == '-'; }

inline bool variable_hides_all(const evidence& seen) {
  const string_view list = visible_list(seen);
  if (trim(list.substr(0, list.find(','))) != "0") return true;
  // A list that starts with device 0 hides them all only if it names one twice.
  return seen.init_status == cu::invalid_device && contains(list, ",");
}

inline bool all_in_mig_mode(const std::vector<gpu_state>& gpus) {
  for (const gpu_state& gpu : gpus) {
    if (!gpu.mig_enabled) return false;
  }
  return !gpus.empty();
}

inline bool lacks_kernel_module(const evidence& seen) {
  return seen.has_kernel_modules && !seen.driver.kernel_module.known() && seen.installed.empty();
}

inline bool missing_device_could_explain(const evidence& seen) {
  if (catalog::is_sticky(seen.context_status)) return false;
  return cuda_started(seen) || seen.init_status == cu::no_device ||
         seen.init_status == cu::invalid_device;
}

/// For a process in which CUDA has no device at all.
inline rule_result why_no_devices(const evidence& seen) {
  if (all_in_mig_mode(seen.installed) && !hides_all_on_purpose(visible_list(seen))) {
    return found(kind::no_mig_instance, action::create_mig_instance);
  }
  if (variable_hides_all(seen) && lacks_kernel_module(seen)) {
    return found(kind::devices_hidden_and_no_module, action::correct_visible_devices);
  }
  if (variable_hides_all(seen)) return found(kind::devices_hidden, action::correct_visible_devices);
  if (!seen.installed.empty()) return found(kind::devices_unseen, action::ask_for_gpu);
  if (lacks_kernel_module(seen)) return found(kind::no_gpu_and_no_module, action::enable_gpu);
  return found(kind::no_gpu, action::enable_gpu);
}

inline rule_result no_device(const evidence& seen) {
  const std::size_t count = seen.devices.size();
  if (cuda_started(seen) && count != 0 && device_in_use(seen)) {
    return ruled_out(kind::any_missing_device);
  }
  if (!missing_device_could_explain(seen)) return cannot_tell();
  if (count == 0) return why_no_devices(seen);
  return found(problem(kind::no_such_device).with_expected(seen.current_device).with_found(count),
               fix(action::choose_device, {count - 1}));
}

}  // namespace causes
CULOAD_END_DETAIL
