// The advice or the command for each fix that a diagnosis gives. fix_text.hpp fills them in.
#pragma once

#include <cuload/detail/catalog/architectures.hpp>
#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/os/platform.hpp>

CULOAD_BEGIN_DETAIL

constexpr string_view machine_pattern_of(fix_action what) {
  using action = fix_action;
  using by_platform = os::per_platform<string_view>;
  // clang-format off
  switch (what) {
    case action::report_bug: return "run nvidia-smi, look for \"Xid\" in the kernel's log, and send the output of `cuload doctor` with a bug report";
    case action::install_or_name_libraries: return "install NVIDIA's wheels or toolkit, or name their directory with --path, --site-packages or --python";

    case action::remove_driver_stub: return "take {0} off {loader_path} and any RPATH or RUNPATH; if no real driver is left, {then}";
    case action::reinstall_driver: return "reinstall NVIDIA's driver";
    case action::provide_driver_libraries: return "in a container, start it with --gpus all and NVIDIA_DRIVER_CAPABILITIES=compute,utility; else install the driver's libraries, or name their directory in CULOAD_PATH";
    case action::remove_compat_package: return "if the driver was just upgraded, reboot; else remove the cuda-compat package, or take its directory off {loader_path}";
    case action::reboot: return "reboot, to load the kernel module of the upgraded driver; in a container, remove the cuda-compat package";
    case action::update_driver: return "update the driver[ to {0} or later][, or use a build for CUDA {1}][, or {then}]";

    case action::fork_earlier: return "fork before the first CUDA call, or start the child anew (in Python, multiprocessing's \"spawn\"); if nothing forked, look for \"NVRM\" in the kernel's log";
    case action::find_failed_kernel: return "find that kernel with CUDA_LAUNCH_BLOCKING=1 or compute-sanitizer; only a new process recovers";
    case action::choose_device: return "choose a device from 0 to {0}";

    case action::start_fabric_manager: return "sudo systemctl start nvidia-fabricmanager; its version must equal the driver's";
    case action::start_mps: return "start nvidia-cuda-mps-control, or unset CUDA_MPS_PIPE_DIRECTORY";
    case action::open_device_node: return "sudo chmod a+rw {0:word}; in a container, pass the device in";
    case action::join_group: return "sudo usermod -aG {0:word} \"$USER\", and log in again";
    case action::create_device_nodes: return "sudo nvidia-modprobe -u -c 0; in a container, start it with --gpus all";
    case action::allow_gpus: return "let this user or container use the GPUs";
    case action::reload_uvm_module: return "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm";
    case action::create_mig_instance: return "create one (sudo nvidia-smi mig -cgi 0 -C), or turn MIG off (sudo nvidia-smi -mig 0)";
    case action::correct_visible_devices: return by_platform{"unset CUDA_VISIBLE_DEVICES, or set it to numbers that nvidia-smi -L lists, each once",
                                                             "remove the variable CUDA_VISIBLE_DEVICES, or set it to numbers that nvidia-smi -L lists, each once"}.here();
    case action::ask_for_gpu: return "see what nvidia-smi says of them; in a container or a batch job, ask for a GPU";
    case action::enable_gpu: return by_platform{"run nvidia-smi; if this machine has a GPU, load the module (sudo modprobe nvidia), or start the container with --gpus all",
                                                "run nvidia-smi; if this machine has a GPU, see that Device Manager has it enabled"}.here();
    case action::reset_compute_mode: return by_platform{"sudo nvidia-smi -c DEFAULT", "nvidia-smi -c DEFAULT, as an administrator"}.here();
    case action::wait_for_device: return "wait for that process, choose another device with CUDA_VISIBLE_DEVICES, or run {then}";
    case action::find_device_owner: return "see what is using it with nvidia-smi";
    case action::find_device_owner_on_host: return "see what is using it with nvidia-smi on the host";

    case action::free_device_memory: return "free device memory: let the framework reserve less or release its cache, or create handles before the large allocations[; or {then}]";
    case action::reuse_handles: return "reuse handles, or destroy them: {0} are alive, and each takes device memory[; or {then}]";
    case action::stop_process: return "stop {1:or_process} (pid {0}), or choose another device with CUDA_VISIBLE_DEVICES";
    case action::stop_process_unless_self: return "stop {1:or_process} (pid {0}) unless that is this one, or choose another device with CUDA_VISIBLE_DEVICES";
    case action::allocate_less: return "ask for less at once; or {then}";
    case action::check_free_memory: return "see what is free with nvidia-smi";
    case action::free_host_memory: return "free some of the host's memory, or raise this process's limit";
    case action::unprotect_shadow_gap: return "set ASAN_OPTIONS=protect_shadow_gap=0";
    case action::lift_address_limit: return "ulimit -v unlimited";
    case action::limit_resident_memory: return "ulimit -v unlimited; under a batch system, limit resident memory in place of virtual";

    case action::rebuild_for_device: return "rebuild with -gencode arch=compute_{0},code=sm_{0} (in CMake, add {0} to CMAKE_CUDA_ARCHITECTURES)[, using {0:toolkits}]";
    case action::rebuild_with_cuda: return "rebuild with -gencode arch=compute_{0},code=sm_{0} (in CMake, add {0} to CMAKE_CUDA_ARCHITECTURES), using CUDA {1}";
    case action::use_older_release: return "use an older release of {0:title}[, for {1:toolkits}]";
    case action::use_newer_release: return "use a newer release of {0:title}[, for {1:toolkits}]";
    case action::use_last_release: return "use {0:title} {1} or older, for CUDA {2}: pip install '{3}=={1}.*'";
    case action::use_jetpack_release: return "use the {0:title} of JetPack";
    case action::use_supporting_library: return "use a release of {0:title} that supports it";
    case action::use_supporting_program: return "use a release of this program that supports it";

    default: return {};  // fix_text.hpp has the rest. A test checks that no action is left out
  }
  // clang-format on
}

/// "CUDA 11.8 or later" for "89"; empty if any toolkit will do.
inline std::string toolkits_that_build_for(string_view arch) {
  const catalog::builder toolkits = catalog::builder_for(static_cast<int>(leading_number(arch)));
  if (toolkits.newest.known()) return cat({"CUDA ", toolkits.newest, " or older"});
  if (toolkits.oldest.known()) return cat({"CUDA ", toolkits.oldest, " or later"});
  return {};
}

CULOAD_END_DETAIL
