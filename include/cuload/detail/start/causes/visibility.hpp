// The rule for a device that CUDA does not see: absent, hidden, or in MIG mode with no instance.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "local_fixes.hpp"
#include "visible_devices.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline bool is_mig_without_instance(const gpu_state& gpu) {
  return gpu.mig_enabled && gpu.mig_instances && gpu.mig_instances->empty();
}

inline bool all_lack_mig_instances(const vector<gpu_state>& gpus) {
  return !gpus.empty() && all_of(gpus, is_mig_without_instance);
}

/// A sandbox does not show the host's modules.
inline bool lacks_kernel_module(const evidence& seen) {
  return uses_nvidia_module(seen) && !seen.where.in_gvisor && !seen.driver.kernel_module.known() &&
         seen.installed.empty();
}

inline bool has_gpu_on_bus(const evidence& seen) {
  return seen.kernel.gpus && !seen.kernel.gpus->empty();
}

/// The first GPU, if other drivers than NVIDIA's have all of them; else null.
inline const os::pci_gpu* gpu_of_other_driver(const evidence& seen) {
  if (!uses_nvidia_module(seen) || !has_gpu_on_bus(seen) || !seen.installed.empty()) return nullptr;
  for (const os::pci_gpu& gpu : *seen.kernel.gpus) {
    if (gpu.driver.empty() || gpu.driver == "nvidia") return nullptr;
  }
  return &seen.kernel.gpus->front();
}

// PCI device ids rise with the architecture. The open module's list of GPUs starts at the first.
inline constexpr std::uint32_t first_turing_model = 0x1e00;
inline constexpr std::uint32_t first_blackwell_model = 0x2900;

inline bool predates_open_module(const os::pci_gpu& gpu) {
  return gpu.model != 0 && gpu.model < first_turing_model;
}

inline bool needs_open_module(const os::pci_gpu& gpu) { return gpu.model >= first_blackwell_model; }

/// Whether there are GPUs on the bus, NVML has none of them, and `test` holds for each.
inline bool all_unusable_gpus(const evidence& seen, bool (*test)(const os::pci_gpu&)) {
  if (!uses_nvidia_module(seen) || !has_gpu_on_bus(seen) || !seen.installed.empty()) return false;
  return std::all_of(seen.kernel.gpus->begin(), seen.kernel.gpus->end(), test);
}

inline problem problem_with_first_gpu(kind what, const evidence& seen) {
  return problem(what).with_file(seen.kernel.gpus->front().address);
}

/// The rule for a kernel module of the flavour that cannot drive these GPUs.
inline rule_result wrong_module_flavour(const evidence& seen) {
  if (!init_failed_vaguely(seen) || gpu_of_other_driver(seen)) return cannot_tell();
  const os::module_flavour flavour = seen.kernel.flavour;
  if (flavour == os::module_flavour::proprietary && all_unusable_gpus(seen, needs_open_module)) {
    return found(problem_with_first_gpu(kind::gpu_needs_open_module, seen),
                 by_administrator(seen, action::install_open_module));
  }
  if (flavour == os::module_flavour::open && all_unusable_gpus(seen, predates_open_module)) {
    return found(problem_with_first_gpu(kind::gpu_needs_proprietary_module, seen),
                 by_administrator(seen, action::install_proprietary_module));
  }
  return cannot_tell();
}

/// The rule for a GPU that is on the bus, and that NVIDIA's kernel module does not drive.
inline rule_result undriven_gpu(const evidence& seen) {
  if (!init_failed_vaguely(seen)) return cannot_tell();
  if (const os::pci_gpu* gpu = gpu_of_other_driver(seen)) {
    // Whoever binds vfio-pci means a virtual machine to have the GPU.
    const fix advice = starts_with(gpu->driver, "vfio")
                           ? fix(action::use_virtual_machine)
                           : by_administrator(seen, fix(action::replace_gpu_driver, {gpu->driver}));
    return found(
        problem(kind::gpu_has_other_driver).with_file(gpu->address).with_found(gpu->driver),
        advice);
  }
  if (!lacks_kernel_module(seen) || !has_gpu_on_bus(seen)) return cannot_tell();
  return unexplained(problem_with_first_gpu(kind::module_not_loaded, seen),
                     by_administrator(seen, action::load_kernel_module));
}

/// In a job, to unset the variable would be to take the GPUs of other jobs.
inline fix correct_variable(const evidence& seen) {
  const selection chosen = selection_of(seen);
  if (chosen == selection::index_too_large && (seen.where.container || is_hosts_index(seen))) {
    return fix(action::renumber_visible_devices, {reachable_gpu_count(seen) - 1});
  }
  if (seen.where.in_ray_worker && seen.visible_devices == "") {
    return fix(action::request_gpu_from_ray);
  }
  if (!seen.where.scheduler) return fix(action::correct_visible_devices);
  if (chosen == selection::hides_all && !job_is_with_gpu(seen)) return ask_scheduler_for_gpu(seen);
  return fix(action::keep_schedulers_devices, {seen.where.scheduler->name});
}

/// For a process in which neither CUDA nor NVML has a device.
inline rule_result why_no_gpu(const evidence& seen) {
  const problem what(lacks_kernel_module(seen) ? kind::no_gpu_and_no_module : kind::no_gpu);
  const optional<fix> request = ask_for_gpu(seen);
  if (request && !has_gpu_node(seen)) return found(what, *request);
  if (is_wsl(seen)) return unexplained(what, fix(action::check_windows_driver));
  if (uses_nvidia_module(seen) && seen.kernel.gpus && seen.kernel.gpus->empty()) {
    return found(problem(kind::no_gpu_on_bus), fix(action::use_machine_with_gpu));
  }
  if (lacks_kernel_module(seen)) {
    return unexplained(
        what, first_then_administrator(seen, action::check_for_gpu, action::load_kernel_module));
  }
  return unexplained(what, read_kernel_log(seen));
}

/// For a process in which CUDA has no device at all.
inline rule_result why_no_devices(const evidence& seen) {
  const bool hides_all = selection_of(seen) == selection::hides_all;
  if (job_is_without_gpu(seen) && (hides_all || reachable_gpu_count(seen) == 0)) {
    return found(problem(kind::job_has_no_gpu), ask_scheduler_for_gpu(seen));
  }
  if (all_lack_mig_instances(seen.installed) && !hides_all) {
    return found(problem(kind::no_mig_instance), provide_mig_instance(seen));
  }
  if (variable_is_at_fault(seen)) {
    const kind what =
        lacks_kernel_module(seen) ? kind::devices_hidden_and_no_module : kind::devices_hidden;
    return found(problem(what), correct_variable(seen));
  }
  if (seen.installed.empty()) return why_no_gpu(seen);
  return unexplained(problem(kind::devices_unseen), read_kernel_log(seen));
}

inline bool missing_device_could_explain(const evidence& seen) {
  if (catalog::is_sticky(seen.context_status)) return false;
  return cuda_started(seen) || seen.init_status == cu::no_device ||
         seen.init_status == cu::invalid_device;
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
