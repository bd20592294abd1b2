// One sentence for each thing that the rules of diagnose/causes.hpp find. A slot names a field of
// the problem, or a phrase of evidence_text.hpp.
#pragma once

#include "evidence_text.hpp"
#include "problem_text.hpp"

CULOAD_BEGIN_DETAIL

constexpr string_view cause_pattern_of(problem_kind what) {
  using kind = problem_kind;
  // clang-format off
  switch (what) {
    case kind::init_failed: return "{init_status}";

    case kind::driver_is_stub: return "the only driver found is a link-time stub, {file}";
    case kind::driver_unusable: return "the NVIDIA driver cannot be used: {cause}";
    case kind::driver_not_installed: return "no NVIDIA driver is installed: {library} was not found";
    case kind::only_kernel_module: return "the kernel module {found} is loaded, but the driver's {library} was not found";
    case kind::forward_compatibility_unsupported: return "{driver_versions}. Forward compatibility does not serve this GPU: {init_status}";
    case kind::nvml_reports_mismatch: return "{driver_versions}: NVML is of another release than the module";
    case kind::driver_unlike_kernel_module: return "{driver_versions}: {init_status}";
    case kind::driver_too_old: return "the driver runs CUDA up to {found}, and {client} is built for CUDA {expected}";
    case kind::driver_too_old_for_call: return "the driver, which runs CUDA {found}, is too old for this call";

    case kind::forked_after_start: return "the driver gives CUDA_ERROR_NOT_INITIALIZED (3), as it does in a process that was forked from one that had started CUDA";
    case kind::context_spoilt: return "earlier work on this context failed with {context_status}, and every later call fails too";

    case kind::service_not_running: return "a service that the GPUs need is not running: {init_status}. With NVSwitch that is Fabric Manager";
    case kind::mps_unreachable: return "the MPS service cannot be reached: {init_status}";
    case kind::device_node_forbidden: return "this user may not open {file}, which belongs to the group {found}";
    case kind::device_nodes_missing: return "{names:and} {is_or_are} missing: {init_status}";
    case kind::nvml_forbidden: return "NVML has no permission to reach the GPUs, and {init_status}";
    case kind::uvm_module_stuck: return "the nvidia_uvm module, which is often stuck after a suspend";

    case kind::no_such_device: return "there is no device {expected}: CUDA sees {found}";
    case kind::no_mig_instance: return "MIG is on, and CUDA sees no instance[; {visible_devices}]";
    case kind::devices_hidden: return "{visible_devices}, which leaves no device[ of the {installed} installed]";
    case kind::devices_hidden_and_no_module: return "{visible_devices}, which leaves no device; nor is the driver's kernel module loaded";
    case kind::devices_unseen: return "CUDA sees no device of the {installed} installed";
    case kind::no_gpu: return "the driver finds no GPU[; {visible_devices}]";
    case kind::no_gpu_and_no_module: return "the driver finds no GPU, and its kernel module is not loaded[; {visible_devices}]";

    case kind::device_prohibited: return "device {device_index} is in prohibited mode";
    case kind::device_owned: return "device {device_index} is in exclusive mode, and {device_owner} is using it";
    case kind::device_may_be_owned: return "device {device_index} is in exclusive mode, and a process out of sight may be using it";
    case kind::device_unavailable: return "the driver says that the device is busy or unavailable (46)";
    case kind::no_code_for_device: return "{client} does not support {device_model}: {code_reason}";
    case kind::device_unsupported: return "{client} does not support {device_model}";

    case kind::device_full: return "device {device_index} is out of memory: {device_room} is free";
    case kind::device_nearly_full: return "device memory: only {device_room} is free";
    case kind::device_full_by_status: return "the GPU is out of memory, as the status says";
    case kind::all_devices_full: return "each of the {installed} GPUs has under 1 GiB free: {init_status}";
    case kind::allocation_too_large: return "the status says that device {device_index} ran out of memory, though {device_room} is free now";
    case kind::free_memory_unknown: return "device memory: neither a context nor NVML reports what is free";

    case kind::sanitizer_guards_addresses: return "{init_status} under AddressSanitizer, which guards the addresses that CUDA maps";
    case kind::address_space_exhausted: return "this process may map only {address_limit} (ulimit -v), and CUDA reserves far more addresses than it uses";
    case kind::address_space_limited: return "this process may map only {address_limit}";
    case kind::host_memory_exhausted: return "the host's memory ran out, not the GPU's: {host_room}";
    case kind::init_lacked_host_memory: return "{init_status}, and no GPU is known to be full, so it lacks the host's memory or addresses: {host_room}";

    case kind::any_driver_mismatch: return "a missing or mismatched driver";
    case kind::any_old_driver: return "an old driver (it runs CUDA {found})";
    case kind::any_host_memory: return "host memory ({host_room})";
    case kind::any_missing_device: return "a missing or hidden device";
    case kind::any_earlier_error: return "an earlier error";
    case kind::any_busy_device: return "a busy device";
    case kind::any_unsupported_device: return "an unsupported device";
    case kind::any_device_memory: return "device memory ({device_room} is free)";

    default: return pattern_of(what);
  }
  // clang-format on
}

struct cause_phrase {
  const problem& what;
  const evidence& seen;
};

inline std::string cause_value(const cause_phrase& phrase, string_view field, string_view style) {
  if (field == "is_or_are") return phrase.what.names.size() > 1 ? "are" : "is";
  for (const evidence_slot& slot : evidence_slots) {
    if (slot.name == field) return printable(slot.text(phrase.seen));
  }
  return problem_value({phrase.what, true}, field, style);
}

/// `seen` must be the evidence that the problem was found in.
CULOAD_COLD inline std::string describe(const problem& what, const evidence& seen) {
  const cause_phrase phrase = {what, seen};
  return replaced(fill_pattern(cause_pattern_of(what.kind), phrase, cause_value), "\n", " ");
}

inline strings describe(const std::vector<problem>& list, const evidence& seen) {
  strings sentences;
  for (const problem& what : list) sentences.push_back(describe(what, seen));
  return sentences;
}

CULOAD_END_DETAIL
