// One sentence for each thing that the rules of start/causes/rules.hpp find. A slot names a field
// of the problem, or a phrase of evidence.hpp.
#pragma once

#include <cuload/detail/failures/text/problem_text.hpp>

#include "evidence.hpp"

CULOAD_BEGIN_DETAIL

constexpr const char* cause_pattern_of(problem_kind what) {
  using kind = problem_kind;
  // clang-format off
  switch (what) {
    case kind::init_failed: return "{init_status}";
    case kind::init_refused_arguments: return "{init_status}, though its argument is valid";
    case kind::init_did_not_complete: return "{init_status}: the driver could not finish starting";
    case kind::driver_shutting_down: return "{init_status}: the driver is shutting down, as the process exits";
    case kind::profiler_in_the_way: return "{init_status}: a profiling tool has taken over this process";
    case kind::driver_part_failed: return "{init_status}: the driver could not load or link one of its own libraries";
    case kind::system_call_failed: return "{init_status}: the operating system refused one of the driver's calls";
    case kind::init_lacked_resource: return "{init_status}: the driver ran out of memory or another resource; on the host, {host_room}";
    case kind::start_not_permitted: return "{init_status}: this process may not use the GPU";
    case kind::start_not_supported: return "{init_status}: this system or GPU does not offer CUDA";
    case kind::driver_failed_inside: return "{init_status}: the driver had an internal error";

    case kind::driver_is_stub: return "the only driver found is a link-time stub, {file}";
    case kind::driver_unusable: return "the NVIDIA driver cannot be used: {cause}";
    case kind::driver_not_installed: return "no NVIDIA driver is installed: {library} was not found";
    case kind::driver_off_path: return "the driver's {library} is in {file}, which is not searched";
    case kind::ptx_compiler_missing: return "the driver lacks its PTX compiler: {driver_error}";
    case kind::linux_driver_under_wsl: return "{file} is a driver for Linux, and under WSL only the one from Windows reaches the GPU: {init_status}";
    case kind::wsl_driver_incomplete: return "{init_status}, as it does under WSL where an old container toolkit mounts only a part of the driver";
    case kind::only_kernel_module: return "the kernel module {found} is loaded, but the driver's {library} was not found";
    case kind::forward_compatibility_unsupported: return "{driver_versions}. Forward compatibility does not serve this GPU: {init_status}";
    case kind::nvml_reports_mismatch: return "{driver_versions}: NVML is of another release than the module";
    case kind::driver_unlike_kernel_module: return "{driver_versions}: {init_status}";
    case kind::driver_too_old: return "the driver runs CUDA up to {found}, and {client} is built for CUDA {expected}";
    case kind::driver_too_old_for_call: return "the driver, which runs CUDA {found}, is too old for this call";
    case kind::driver_lacks_feature: return "the driver is too old for what was asked of it: {driver_error}";

    case kind::forked_after_start: return "this process was forked from one that had loaded CUDA, and the driver gives CUDA_ERROR_NOT_INITIALIZED (3)";
    case kind::may_have_forked: return "a fork from a process that had started CUDA, which cuload could not check";
    case kind::sticky_context_error: return "earlier work on this context failed with {context_status}, and every later call fails too";

    case kind::service_not_running: return "the system is not ready for CUDA, as when a service is not running: {driver_error}. With NVSwitch that is Fabric Manager";
    case kind::mps_unreachable: return "the MPS service in {file} cannot be reached: {driver_error}";
    case kind::mps_refused_user: return "the MPS daemon in {file} belongs to another user (uid {found}): {driver_error}";
    case kind::mps_of_other_user: return "MPS: the daemon in {file} belongs to another user (uid {found}), and keeps a client waiting while it serves someone else";
    case kind::mps_in_use: return "MPS: the driver goes through the daemon in {file}";
    case kind::mps_has_device: return "device {device_index} is in exclusive mode under MPS, and this process is no client of its server";
    case kind::mps_request_failed: return "a request to the MPS server failed: {driver_error}";
    case kind::mps_not_ready: return "the MPS server takes no clients yet, as while it recovers from a fault: {driver_error}";
    case kind::mps_has_no_room: return "the MPS server has as many clients as it can serve: {driver_error}";
    case kind::mps_has_no_connections: return "the MPS server has no connection to the device left: {driver_error}";
    case kind::mps_ended_client: return "the MPS server has ended this client: {driver_error}";
    case kind::fabric_not_ready: return "the NVLink fabric was not ready in time: {driver_error}";
    case kind::fabric_not_joined: return "GPU {expected} has not joined the NVLink fabric, which Fabric Manager sets up: {init_status}";
    case kind::confidential_gpus_not_ready: return "confidential computing is on, and the GPUs have not been set to ready: {init_status}";
    case kind::licence_refused: return "the GPU has no valid vGPU licence: {driver_error}";
    case kind::vgpu_unlicensed: return "device {device_index} is a vGPU that has no licence, without which CUDA slows down or stops";
    case kind::device_node_forbidden: return "this user may not open {file}, which belongs to the group {found}";
    case kind::device_node_confined: return "a security policy such as SELinux keeps this process from {file}, whose mode admits everyone";
    case kind::device_node_blocked: return "a device cgroup keeps this process from {file} (EPERM), whatever its mode";
    case kind::device_cgroup_reset: return "the container's device cgroup does not admit {file} (EPERM), as after systemd has reset it";
    case kind::device_node_dead: return "no working driver is behind {file}: {error}";
    case kind::device_node_stale: return "{file} has the major number {found}, but the nvidia_uvm module now has {expected}";
    case kind::device_nodes_missing: return "{names:and} {is_or_are} missing: {init_status}";
    case kind::nvml_forbidden: return "NVML has no permission to reach the GPUs, and {init_status}";
    case kind::uvm_module_stuck: return "the nvidia_uvm module, which is often stuck after a suspend, and this machine has been suspended";
    case kind::hmm_may_fail: return "HMM, which is on in the nvidia_uvm module, and makes cuInit fail with some kernels";
    case kind::sandbox_may_lack_call: return "the gVisor sandbox, which passes on only the calls to the driver that it knows";
    case kind::seccomp_may_block_call: return "the seccomp filter on this process, which may refuse a call that the driver needs, such as memfd_create";
    case kind::wsl_with_several_gpus: return "WSL, under which cuInit can give this status for some sets of GPUs";

    case kind::no_such_device: return "there is no device {expected}: CUDA sees {found}";
    case kind::no_mig_instance: return "MIG is on, and has no instance that this process can see";
    case kind::mig_on_some_gpus: return "MIG, which is on for GPU {expected} and off for others";
    case kind::mig_instance_out_of_reach: return "MIG, which is on, while this process may not have been given an instance";
    case kind::job_has_no_gpu: return "this {scheduler} job was given no GPU[, so {file} is closed to it][; {visible_devices}]";
    case kind::variable_unchecked: return "{visible_devices}, and NVML has no list of GPUs to check that against";
    case kind::devices_hidden: return "{visible_devices}, which leaves no device[ of the {installed} installed]";
    case kind::devices_hidden_and_no_module: return "{visible_devices}, which leaves no device; nor is the driver's kernel module loaded";
    case kind::devices_unseen: return "CUDA sees no device of the {installed} installed";
    case kind::no_gpu: return "the driver finds no GPU";
    case kind::no_gpu_and_no_module: return "the driver finds no GPU, and its kernel module is not loaded";
    case kind::no_gpu_on_bus: return "the driver finds no GPU, and the PCI bus has none of NVIDIA's";
    case kind::module_not_loaded: return "there is a GPU at {file}, but the driver's kernel module is not loaded";
    case kind::module_may_be_unsigned: return "Secure Boot, which is on, and refuses a module that no enrolled key has signed";
    case kind::gpu_has_other_driver: return "the GPU at {file} is bound to {found}, not to NVIDIA's kernel module";
    case kind::gpu_needs_open_module: return "the GPU at {file} is a Blackwell or later, which only the open kernel module drives, and the proprietary one is loaded";
    case kind::gpu_needs_proprietary_module: return "the GPU at {file} is older than Turing, which only the proprietary kernel module drives, and the open one is loaded";
    case kind::gpu_may_be_too_old: return "the GPU's age: it is older than Turing, so the open kernel module refuses it";
    case kind::node_of_excluded_gpu: return "{file} does not open (EPERM), and the kernel module's parameter NVreg_ExcludedGpus names {found}";
    case kind::gpus_excluded: return "the kernel module's parameter NVreg_ExcludedGpus, which names {found}";
    case kind::gpu_broken: return "GPU {expected} has failed: NVML gives {nvml_error}";
    case kind::gpu_awaits_recovery: return "GPU {expected}, for which the driver asks for a reset";
    case kind::gpu_had_memory_errors: return "GPU {expected}, whose count of uncorrectable ECC errors is {found}";
    case kind::memory_error: return "the GPU's memory had an error that ECC could not correct: {driver_error}";
    case kind::nvlink_error: return "NVLink had an error that it could not correct: {driver_error}";
    case kind::key_rotation_failed: return "confidential computing could not change its keys: {driver_error}";

    case kind::device_prohibited: return "device {device_index} is in prohibited mode";
    case kind::device_owned: return "device {device_index} is in exclusive mode, and {device_owner} is using it";
    case kind::device_may_be_owned: return "device {device_index} is in exclusive mode, and a process out of sight may be using it";
    case kind::device_unavailable: return "the driver says that the device is busy or unavailable (46)";
    case kind::no_code_for_device: return "{client} does not support {device_model}: {code_reason}";
    case kind::jit_turned_off: return "the GPU needs PTX to be compiled, and that is turned off: {driver_error}";
    case kind::device_unsupported: return "{client} does not support {device_model}";

    case kind::device_full: return "device {device_index} is out of memory: {device_room} is free";
    case kind::device_nearly_full: return "device memory: only {device_room} is free";
    case kind::device_is_small: return "device memory: the device is nearly idle, but only {device_room} is free";
    case kind::page_cache_fills_device: return "the page cache has {page_cache} of the memory that the GPU shares, and {unused_memory}";
    case kind::device_full_by_status: return "the GPU is out of memory, as the status says";
    case kind::all_devices_full: return "each of the {installed} GPUs has under 1 GiB free: {init_status}";
    case kind::allocation_too_large: return "the status says that device {device_index} ran out of memory, though {device_room} is free now";
    case kind::free_memory_unknown: return "device memory: neither a context nor NVML reports what is free";

    case kind::sanitizer_guards_addresses: return "{init_status} under AddressSanitizer, which guards the addresses that CUDA maps";
    case kind::address_space_exhausted: return "this process may map only {address_limit} (ulimit -v), and CUDA reserves far more addresses than it uses";
    case kind::address_space_limited: return "this process may map only {address_limit}";
    case kind::host_memory_exhausted: return "the host's memory ran out, not the GPU's: {host_room}";
    case kind::tmpfs_fills_container: return "the host's memory ran out, not the GPU's: {host_room}, and files in /dev/shm or another tmpfs take {tmpfs}";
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

inline string cause_value(const cause_phrase& phrase, string_view field, string_view style) {
  if (field == "is_or_are") return phrase.what.names.size() > 1 ? "are" : "is";
  if (field == "nvml_error") return phrases::nvml_status(phrase.what.found);
  for (const evidence_slot& slot : evidence_slots) {
    if (slot.name == field) return printable(slot.text(phrase.seen));
  }
  return problem_value({phrase.what, true}, field, style);
}

/// `seen` must be the evidence that the problem was found in.
inline string describe(const problem& what, const evidence& seen) {
  const cause_phrase phrase = {what, seen};
  return replaced(fill_pattern<cause_value>(pattern_of(what, cause_pattern_of), phrase), "\n", " ");
}

inline strings describe(const vector<problem>& list, const evidence& seen) {
  strings sentences;
  for (const problem& what : list) sentences.push_back(describe(what, seen));
  return sentences;
}

CULOAD_END_DETAIL
