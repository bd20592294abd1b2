// One rule for each cause. A rule reads the evidence and nothing else.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/catalog/libraries.hpp>
#include <cuload/detail/messages/fix_text.hpp>
#include <cuload/detail/os/path.hpp>
#include "memory_causes.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline finding stub_driver(const evidence& seen) {
  if (seen.stub.empty()) return {};
  return found({"the only driver found is a link-time stub, ", seen.stub},
               {"take ", os::parent(seen.stub), " off ", os::loader_path_variable,
                " and any run path; if no real driver is left, ",
                describe(fix(fix_action::install_driver))});
}

inline finding no_driver(const evidence& seen) {
  if (!seen.driver.path.empty()) return {};
  if (!seen.driver_problem.empty())
    return found({"the NVIDIA driver cannot be used: ", seen.driver_problem},
                 {"reinstall NVIDIA's driver"});
  const string_view file = os::windows ? "nvcuda.dll" : "libcuda.so.1";
  if (!seen.driver.kernel_module.known())
    return found({"no NVIDIA driver is installed: ", file, " was not found"},
                 {describe(fix(fix_action::install_driver))});
  return found(
      {"the kernel module ", seen.driver.kernel_module, " is loaded, but the driver's ", file,
       " was not found"},
      {"in a container, start it with --gpus all and NVIDIA_DRIVER_CAPABILITIES=compute,utility; "
       "else install the driver's libraries, or name their folder in CULOAD_PATH"});
}

inline finding driver_mismatch(const evidence& seen) {
  const driver_info& driver = seen.driver;
  const std::string versions = cat({"the driver's library ", driver.path, " is ", driver.version,
                                    driver.cuda.known() ? cat({" (CUDA ", driver.cuda, ")"}) : "",
                                    ", and the loaded kernel module is ", driver.kernel_module});
  if (seen.init_status == cu::compat_not_supported) {
    return found({versions, ". Forward compatibility does not serve this GPU: ", init_answer(seen)},
                 {"if the driver was just upgraded, reboot; else remove the cuda-compat package, "
                  "or take its folder off ",
                  os::loader_path_variable});
  }
  const bool older = driver.version.known() && driver.version < driver.kernel_module;
  const bool failed = seen.init_status > 0 && seen.init_status != cu::not_initialized &&
                      seen.init_status != cu::out_of_memory;
  const bool said = seen.says(catalog::meaning::mismatch);
  if (said || seen.init_status == cu::system_driver_mismatch ||
      (failed && (older || seen.nvml_status == nv::version_mismatch))) {
    return found(
        {versions, ": ", said ? "NVML is of another release than the module" : init_answer(seen)},
        {"reboot, to load the kernel module of the upgraded driver; in a container, "
         "remove the cuda-compat package"});
  }
  return unless(seen.init_status == cu::success, {"a missing or mismatched driver"});
}

inline finding driver_too_old(const evidence& seen) {
  if (seen.says(catalog::meaning::old_driver)) {
    return found({"the driver, which runs CUDA ", seen.driver.cuda, ", is too old for this call"},
                 {"update the driver"});
  }
  if (!seen.driver.cuda.known() || !seen.library_cuda.known()) return {};
  const bool any_minor = seen.library_cuda[0] >= catalog::minor_compatibility_from;
  const version needed = any_minor ? version{seen.library_cuda[0]} : seen.library_cuda;
  if (seen.driver.cuda >= needed)
    return unless(true, {"an old driver (it runs CUDA ", seen.driver.cuda, ")"});
  const int branch = catalog::driver_for_cuda(needed);
  return found({"the driver runs CUDA up to ", seen.driver.cuda, ", and ", seen.library,
                " is built for CUDA ", needed},
               {"update the driver", branch != 0 ? cat({" to ", branch, " or later"}) : "",
                ", or use a build for CUDA ", seen.driver.cuda[0]});
}

inline finding forked(const evidence& seen) {
  if (seen.init_status != cu::not_initialized && seen.context_status != cu::not_initialized)
    return {};
  return found(
      {"the driver gives CUDA_ERROR_NOT_INITIALIZED (3), as it does in a process that was "
       "forked from one that had started CUDA"},
      {"fork before the first CUDA call, or start the child anew (in Python, "
       "multiprocessing's \"spawn\"); if nothing forked, look for \"NVRM\" in the kernel's log"});
}

inline finding device_access(const evidence& seen) {
  if (seen.init_status == cu::success) return {};
  if (seen.init_status == cu::system_not_ready) {
    return found(
        {"a service that the GPUs need is not running: ", init_answer(seen),
         ". With NVSwitch that is Fabric Manager"},
        {"sudo systemctl start nvidia-fabricmanager; its version must equal the driver's"});
  }
  if (seen.init_status == cu::mps_connection_failed) {
    return found({"the MPS service cannot be reached: ", init_answer(seen)},
                 {"start nvidia-cuda-mps-control, or unset CUDA_MPS_PIPE_DIRECTORY"});
  }
  strings missing;
  bool other_kind = false;  // WSL and Jetson have nodes of their own
  // A batch system closes the GPUs of other jobs on purpose.
  const auto is_gpu = [](const os::device_node& node) {
    return starts_with(node.path, "/dev/nvidia") && only(node.path.substr(11), digits);
  };
  const bool has_a_gpu =
      std::any_of(seen.nodes.begin(), seen.nodes.end(),
                  [&](const os::device_node& node) { return is_gpu(node) && node.usable; });
  for (const os::device_node& node : seen.nodes) {
    if (node.exists && !node.usable && !(is_gpu(node) && has_a_gpu)) {
      return found(
          {"this user may not open ", node.path, ", which belongs to the group ", node.group},
          {node.group == "root" ? cat({"sudo chmod a+rw ", shell_word(node.path),
                                       "; in a container, pass the device in"})
                                : cat({"sudo usermod -aG ", shell_word(node.group),
                                       " \"$USER\", and log in again"})});
    }
    if (!node.exists) missing.push_back(node.path);
    other_kind = other_kind || !starts_with(node.path, "/dev/nvidia");
  }
  // The driver makes /dev/nvidiactl even where there is no GPU, so only the module shows that one
  // exists.
  const bool gpu_exists =
      seen.driver.kernel_module.known() && seen.installed.empty() && !seen.visible_devices;
  const bool odd = seen.init_status == cu::unknown || seen.init_status == cu::operating_system;
  if (!missing.empty() && !other_kind &&
      (odd || (gpu_exists && seen.init_status == cu::no_device))) {
    return found({join(missing, " and "), missing.size() > 1 ? " are" : " is",
                  " missing: ", init_answer(seen)},
                 {"sudo nvidia-modprobe -u -c 0; in a container, start it with --gpus all"});
  }
  if (seen.nvml_status == nv::no_permission)
    return found({"NVML has no permission to reach the GPUs, and ", init_answer(seen)},
                 {"let this user or container use the GPUs"});
  return seen.init_status == cu::unknown && !os::windows
             ? suspect({"the nvidia_uvm module, which is often stuck after a suspend"},
                       {"sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm"})
             : finding{};
}

inline finding no_device(const evidence& seen) {
  if (seen.init_status == cu::success && seen.in_use() && !seen.devices.empty())
    return unless(true, {"a missing or hidden device"});
  if (catalog::is_sticky(seen.context_status)) return {};
  if (seen.init_status != cu::success && seen.init_status != cu::no_device &&
      seen.init_status != cu::invalid_device)
    return {};
  if (!seen.devices.empty())
    return found({"there is no device ", seen.current, ": CUDA sees ", seen.devices.size()},
                 {"choose a device from 0 to ", seen.devices.size() - 1});
  const bool mig =
      !seen.installed.empty() && std::all_of(seen.installed.begin(), seen.installed.end(),
                                             [](const gpu_state& gpu) { return gpu.mig_enabled; });
  const std::string setting =
      seen.visible_devices
          ? cat({"CUDA_VISIBLE_DEVICES is \"", seen.visible_devices->substr(0, 200), "\""})
          : "";
  const string_view list = seen.visible_devices ? trim(*seen.visible_devices) : "0";
  if (mig && !list.empty() && list[0] != '-') {
    return found(
        {"MIG is on, and CUDA sees no instance", setting.empty() ? "" : "; ", setting},
        {"create one (sudo nvidia-smi mig -cgi 0 -C), or turn MIG off (sudo nvidia-smi -mig 0)"});
  }
  const bool no_module =
      !seen.driver.kernel_module.known() && seen.installed.empty() && !os::windows;
  // A list that starts with device 0 hides them all only if it names one twice.
  const bool repeats = seen.init_status == cu::invalid_device && contains(list, ",");
  if (repeats || trim(list.substr(0, list.find(','))) != "0") {
    return found(
        {setting, ", which leaves no device",
         seen.installed.empty() ? "" : cat({" of the ", seen.installed.size(), " installed"}),
         no_module ? "; nor is the driver's kernel module loaded" : ""},
        {describe(fix(fix_action::unset_variable, {"CUDA_VISIBLE_DEVICES"})),
         ", or set it to numbers that nvidia-smi -L lists, each once"});
  }
  if (!seen.installed.empty()) {
    return found(
        {"CUDA sees no device of the ", seen.installed.size(), " installed"},
        {"see what nvidia-smi says of them; in a container or a batch job, ask for a GPU"});
  }
  return found(
      {"the driver finds no GPU", no_module ? ", and its kernel module is not loaded" : "",
       setting.empty() ? "" : "; ", setting},
      {"run nvidia-smi; if this machine has a GPU, ",
       os::windows
           ? "see that Device Manager has it enabled"
           : "load the module (sudo modprobe nvidia), or start the container with --gpus all"});
}

inline finding earlier_error(const evidence& seen) {
  if (!catalog::is_sticky(seen.context_status)) {
    // A context that is not current cannot be asked.
    const bool none = seen.context_status < 0 && !seen.devices.empty() && seen.in_use() &&
                      !seen.in_use()->has_context;
    return unless(none || seen.context_status == cu::success, {"an earlier error"});
  }
  return found(
      {"earlier work on this context failed with ", status_label("driver", {}, seen.context_status),
       " (", seen.context_status, "), and every later call fails too"},
      {"find that kernel with CUDA_LAUNCH_BLOCKING=1 or compute-sanitizer; only a new "
       "process recovers"});
}

inline finding device_busy(const evidence& seen) {
  const gpu_state* gpu = seen.in_use();
  const string_view allow =
      os::windows ? "nvidia-smi -c DEFAULT, as an administrator" : "sudo nvidia-smi -c DEFAULT";
  if (gpu && gpu->compute_mode == cu::prohibited)
    return found({"device ", gpu->index, " is in prohibited mode"}, {allow});
  const bool exclusive = gpu && gpu->compute_mode == cu::exclusive_process && !gpu->has_context;
  for (const process_memory& holder : exclusive ? gpu->computing : std::vector<process_memory>{}) {
    if (starts_with(holder.name, "nvidia-cuda-mps"))
      continue;  // it shares the device among its clients
    return found(
        {"device ", gpu->index, " is in exclusive mode, and ", describe(holder), " holds it"},
        {"wait for that process, choose another device with CUDA_VISIBLE_DEVICES, or run ", allow});
  }
  if (seen.init_status == cu::device_unavailable || seen.context_status == cu::device_unavailable) {
    return found({"the driver says that the device is busy or unavailable (46)"},
                 {"see what holds it with nvidia-smi"});
  }
  if (exclusive)
    return suspect(
        {"device ", gpu->index, " is in exclusive mode, and a process out of sight may hold it"},
        {"see what holds it with nvidia-smi on the host"});
  return unless(gpu != nullptr, {"a busy device"});
}

inline finding unsupported_device(const evidence& seen) {
  const gpu_state* gpu = seen.in_use();
  const code_verdict& code = seen.library_code;
  const std::string card =
      gpu ? cat({"the ", gpu->name, " (", gpu->capability, ")"}) : "this device";
  if (code.verdict == verdict::cannot_run)
    return found({seen.library, " does not support ", card, ": ", code.reason}, {code.fix});
  if (seen.says(catalog::meaning::architecture)) {
    return found({seen.library, " does not support ", card},
                 {"use a release of ", seen.library, " that supports it"});
  }
  return unless(code.verdict == verdict::native || code.verdict == verdict::jit,
                {"an unsupported device"});
}

/// The first that is found is the cause: each would bring on the symptoms of those after it.
inline constexpr struct {
  cuload::cause cause;
  finding (*test)(const evidence&);
} rules[] = {{cause::stub_driver, stub_driver},
             {cause::no_driver, no_driver},
             {cause::driver_mismatch, driver_mismatch},
             {cause::driver_too_old, driver_too_old},
             {cause::forked, forked},
             {cause::host_memory, host_memory},
             {cause::device_access, device_access},
             {cause::no_device, no_device},
             {cause::earlier_error, earlier_error},
             {cause::device_busy, device_busy},
             {cause::unsupported_device, unsupported_device},
             {cause::out_of_memory, out_of_memory}};

}  // namespace causes

inline diagnosis diagnose(const evidence& seen) {
  diagnosis made;
  std::string first_suspicion;
  for (const auto& rule : causes::rules) {
    const causes::finding next = rule.test(seen);
    if (next.state == causes::finding::ruled_out) made.ruled_out.push_back(printable(next.words));
    if (next.state == causes::finding::suspect) {
      made.suspects.push_back(printable(next.words));
      if (first_suspicion.empty()) first_suspicion = next.fix;
    }
    if (next.state != causes::finding::found) continue;
    if (made.cause == cause::unknown) {
      made.cause = rule.cause;
      made.evidence = printable(next.words);
      made.fix = printable(next.fix);
    } else if (rule.cause > cause::no_device && rule.cause != cause::device_access) {
      made.suspects.push_back(printable(next.words));
    }
  }
  if (made.cause == cause::unknown) {
    made.evidence = seen.init_status > 0 ? causes::init_answer(seen) : "no cause was found";
    made.fix = first_suspicion.empty() ? "run nvidia-smi, look for \"Xid\" in the kernel's log, "
                                         "and send the output of `cuload doctor` with a bug report"
                                       : printable(first_suspicion);
  }
  made.driver = seen.driver;
  made.devices.assign(seen.devices.begin(), seen.devices.end());
  if (const gpu_state* gpu = seen.in_use()) made.device = *gpu;
  return made;
}

CULOAD_END_DETAIL
