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

    case action::as_root: return by_platform{"as root, {then}",
                                             "as an administrator, {then}"}.here();
    case action::on_host: return "as root on the container's host, {then}";
    case action::ask_administrator: return "ask the cluster's administrator to {then}";
    case action::ask_provider: return "start a new session, since only the notebook's provider can {then}";
    case action::if_it_recurs: return "if that does not last, {then}";

    case action::run_nvidia_smi: return "see whether nvidia-smi works; failing a hint there, {then}";
    case action::read_kernel_log: return by_platform{"look for \"NVRM\" and \"Xid\" in the kernel's log (dmesg)",
                                                     "look at the GPU in Device Manager, and for nvlddmkm in the event log"}.here();
    case action::trace_system_calls: return by_platform{"find the call that fails with strace -f, and check the sandbox and the limits (ulimit -a)",
                                                        "run it outside any sandbox, and look for nvlddmkm in the event log"}.here();
    case action::check_interposers: return "run it without a profiler or another tool that intercepts CUDA's calls";
    case action::check_gpu_computes: return "check with nvidia-smi -q that the GPU, or its vGPU profile, supports CUDA";
    case action::check_memory_limits: return by_platform{"check the limits (ulimit -a) and vm.overcommit_memory, and see what is free with nvidia-smi",
                                                         "check the size of the page file, and see what is free with nvidia-smi"}.here();
    case action::try_one_gpu: return "choose one GPU with CUDA_VISIBLE_DEVICES, and then add the others one at a time";

    case action::remove_driver_stub: return "take {0} off {loader_path} and any RPATH or RUNPATH; if no real driver is left, {then}";
    case action::reinstall_driver: return "reinstall NVIDIA's driver";
    case action::check_driver_files: return "check that all of the driver's libraries are there, readable and of one release, and that {loader_path} has no others";
    case action::provide_ptx_compiler: return by_platform{"put the driver's own libnvidia-ptxjitcompiler.so.1 beside its libcuda.so.1, and that directory on {loader_path}",
                                                          "use a build with native code for this GPU, or repair the driver's installation"}.here();
    case action::name_driver_directory: return "if the driver's libraries are on this machine, name their directory in CULOAD_PATH; else, {then}";
    case action::provide_driver_libraries: return "install the driver's libraries";
    case action::mount_driver: return "have the container's runtime mount the host's driver libraries as well as its devices, as NVIDIA's container toolkit does";
    case action::add_compute_capability: return "start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility";
    case action::update_container_toolkit: return "update NVIDIA's container toolkit to 1.14.4 or later, or Docker Desktop to 4.31 or later";
    case action::use_matching_driver: return "use the driver that belongs to this machine: put {0} first on {loader_path}";
    case action::use_compat_driver: return "use the compat driver {1}, which serves data-centre GPUs: put {0} first on {loader_path}; or {then}";
    case action::use_hosts_driver: return "start the container again, so that it gets the host's present driver; if {0} is the image's own, take it out of the image";
    case action::remove_compat_package: return "[take {0} off {loader_path} and out of ld.so.conf, or ]remove the cuda-compat package";
    case action::remove_old_driver: return "take {0} off the search path, and use the libraries of driver {1}";
    case action::compare_driver_versions: return by_platform{"compare /proc/driver/nvidia/version with the releases in the names of libcuda.so.* and libnvidia-ml.so.*, and use the libraries that match it",
                                                             "remove any nvcuda.dll or nvml.dll that did not come with the installed driver"}.here();
    case action::reload_or_reboot: return "finish the driver's upgrade: once no program uses the GPUs, unload the nvidia modules and load them again, or reboot";
    case action::use_older_build: return "use a build for an older CUDA[ ({0})]; or {then}";
    case action::update_driver: return "[use a build for CUDA {1}, or ]update the driver[ to {0} or later][, or {then}]";
    case action::update_windows_driver: return "use a build for CUDA {1}, or update the driver in Windows[ to {0} or later]; install none inside WSL";
    case action::check_windows_driver: return "check NVIDIA's driver in Windows with nvidia-smi.exe, and then run wsl --shutdown; install no driver inside WSL";

    case action::load_kernel_module: return "load the module (modprobe nvidia)";
    case action::load_signed_module: return "run modprobe nvidia; if it says that the key was rejected, install the distribution's signed modules, or enrol the key with mokutil";
    case action::load_module_for_old_gpu: return "run modprobe nvidia; if the kernel's log then says that the GPU is not supported, install the proprietary module of a driver that still lists it (580 or older)";
    case action::install_open_module: return "install the open flavour of the driver's kernel module (such as nvidia-open), and load that";
    case action::install_proprietary_module: return "install the proprietary flavour of the kernel module, from driver 580 or older, and load that";
    case action::replace_gpu_driver: return "unload {0} and load nvidia with modprobe, and blacklist {0} in /etc/modprobe.d and the initramfs";
    case action::reload_uvm_module: return "reload the module once no program uses CUDA (rmmod nvidia_uvm; modprobe nvidia_uvm)";
    case action::disable_hmm: return "put \"options nvidia_uvm uvm_disable_hmm=1\" in /etc/modprobe.d, and reload that module once no program uses CUDA";
    case action::review_excluded_gpus: return "check whether that GPU should still be excluded in /etc/modprobe.d";

    case action::fork_earlier: return "fork before the first CUDA call, or start the child anew (in Python, multiprocessing's \"spawn\")";
    case action::call_before_exit: return "make no CUDA call from an exit handler or a static destructor";
    case action::find_failed_kernel: return "find that kernel with CUDA_LAUNCH_BLOCKING=1 or compute-sanitizer; only a new process recovers";
    case action::allow_jit: return "remove the variables CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT, or use a build with native code for this GPU";
    case action::choose_device: return "choose a device from 0 to {0}";

    case action::submit_with_gpu: return "ask {0} for a GPU, and submit the job again[ with {1}][; if it has one already, start the program with {2}]";
    case action::start_container_with_gpu: return "give the container a GPU[: start it with {0}]";
    case action::request_gpu_for_pod: return "add nvidia.com/gpu: 1 to the container's resource limits, and the cluster's runtimeClassName for NVIDIA if it has one";
    case action::choose_gpu_runtime: return "choose a GPU in the notebook's settings, and start the session again";
    case action::request_gpu_from_ray: return "Ray hides the GPUs from a task or an actor that asked for none: give it num_gpus=1";
    case action::check_for_gpu: return "check that this machine has a GPU (lspci -d 10de:); if so, {then}";
    case action::use_machine_with_gpu: return "use a machine that has an NVIDIA GPU, or attach one to this virtual machine";
    case action::use_virtual_machine: return "run it in the virtual machine that the GPU is reserved for, or on another machine";
    case action::correct_visible_devices: return by_platform{"unset CUDA_VISIBLE_DEVICES, or set it to numbers or UUIDs that nvidia-smi -L lists, each once",
                                                             "remove the variable CUDA_VISIBLE_DEVICES, or set it to numbers or UUIDs that nvidia-smi -L lists, each once"}.here();
    case action::renumber_visible_devices: return "CUDA numbers the GPUs that this process can reach from 0: set CUDA_VISIBLE_DEVICES to numbers up to {0}, or to UUIDs";
    case action::keep_schedulers_devices: return "leave CUDA_VISIBLE_DEVICES as {0} sets it, and take out whatever changes it in the job's script";

    case action::restart_container: return "restart the container[; {then}]";
    case action::recreate_pod: return "restart the container by deleting its pod[; {then}]";
    case action::restart_notebook: return "start a new session of the notebook";
    case action::keep_device_cgroup: return "pass the nodes in by CDI or with --device, and check that no-cgroups is off in NVIDIA's container toolkit";
    case action::leave_device_cgroup: return "if this is a container, restart it; else run outside this service or sandbox, or admit the node with systemd's DeviceAllow";
    case action::allow_in_cgroup: return "check why the job's device cgroup lacks the GPU that it was given";
    case action::disable_container_label: return "start the container with --security-opt label=disable";
    case action::allow_in_security_policy: return "find the denial in the audit log, and allow the device in SELinux or AppArmor";
    case action::change_sandbox: return "use a newer runsc, with --nvproxy, or another runtime; runsc's log names a call that it lacks";
    case action::allow_in_seccomp: return "find the call that fails with strace -f, and allow it in the sandbox's seccomp profile, or in the service's SystemCallFilter";
    case action::share_devices_with_service: return "if this is a systemd service with PrivateDevices=yes, turn that off; else {then}";
    case action::regenerate_cdi: return "write the CDI specification anew (nvidia-ctk cdi generate), or correct the number wherever the node is made";
    case action::open_device_node: return "open the node to this user (chmod a+rw {0:word}), unless it is closed on purpose";
    case action::join_group: return "add this user to the group (usermod -aG {0:word} USER), which counts from the next login";
    case action::add_group_to_container: return "start the container with --group-add {0:word}";
    case action::add_group_to_pod: return "add {0} to supplementalGroups in the pod's securityContext";
    case action::keep_host_groups: return "join the node's group on the host, and keep that group in this user namespace";
    case action::create_device_nodes: return "run nvidia-modprobe -u -c 0, which needs root only where it is not set-uid";
    case action::create_nodes_on_host: return "run nvidia-modprobe -u -c 0 on the host, outside the container, and then {then}";
    case action::allow_gpus: return "let this user use the GPUs";
    case action::wait_for_boot: return "if the machine has just started, wait a minute; else, where it has NVSwitch, {then}";
    case action::wait_for_fabric: return "try again later, or raise CUDA_FABRIC_INIT_TIMEOUT_MS; else, {then}";
    case action::start_fabric_manager: return "check that nvidia-fabricmanager runs (systemctl), in the driver's own version";
    case action::attest_gpus: return "attest the GPUs, and then set them to ready (nvidia-smi conf-compute -srs 1)";

    case action::run_as_mps_user: return "run as the daemon's user (uid {0}), or wait for the other clients to end; where MPS is optional, set CUDA_MPS_PIPE_DIRECTORY to an empty directory";
    case action::share_mps_with_container: return "give the container the host's IPC namespace (--ipc=host, or hostIPC) and the daemon's CUDA_MPS_PIPE_DIRECTORY";
    case action::name_mps_directory: return "set CUDA_MPS_PIPE_DIRECTORY to the directory of the MPS daemon";
    case action::read_mps_log: return "see why in control.log and server.log, which are in CUDA_MPS_LOG_DIRECTORY or /var/log/nvidia-mps";
    case action::restart_mps_client: return "start the program again in a moment; if that fails too, see server.log in CUDA_MPS_LOG_DIRECTORY or /var/log/nvidia-mps";
    case action::use_fewer_mps_clients: return "wait for another client to end, or run fewer processes on this GPU";
    case action::use_fewer_connections: return "lower CUDA_DEVICE_MAX_CONNECTIONS, or run fewer processes on this GPU";
    case action::check_licence: return "see the licence's status with nvidia-smi -q; to get one, {then}";
    case action::repair_licence: return "check that the vGPU's licensing service (nvidia-gridd) runs, has its token and reaches its server";
    case action::ask_for_mig_instance: return "ask for a MIG instance in place of the whole GPU; if the host has none (nvidia-smi -L), {then}";
    case action::create_mig_instance: return "create an instance (nvidia-smi mig -i ID -cgi 0 -C), or turn MIG off (nvidia-smi -i ID -mig 0)";
    case action::reach_mig_instance: return "ask for an instance that nvidia-smi -L lists, by its MIG- UUID; its nodes in /dev/nvidia-caps must be readable";
    case action::choose_whole_gpu: return "choose a GPU without MIG by its UUID[ (CUDA_VISIBLE_DEVICES={0})]; or {then}";
    case action::review_mig: return "check whether MIG should be on for that GPU";
    case action::use_other_device: return "use another device; or {then}";
    case action::reset_compute_mode: return "allow work on this one (nvidia-smi -i ID -c DEFAULT)";
    case action::wait_for_device: return "wait for that process, or use another device";
    case action::find_device_owner: return "see what is using it with nvidia-smi";
    case action::find_device_owner_on_host: return "see what is using it with nvidia-smi on the host";

    case action::avoid_faulty_gpu: return "run the program again, on another GPU if there is one; if the fault stays, {then}";
    case action::reset_gpu: return "reset that GPU once it is idle (nvidia-smi -r -i ID)";
    case action::check_hardware: return "read the Xid in the system's log, check the GPU's power and cooling, and power the machine off and on";

    case action::free_device_memory: return "free device memory: let the framework reserve less or release its cache, or create handles before the large allocations[; or {then}]";
    case action::reuse_handles: return "reuse handles, or destroy them: {0} are alive, and each takes device memory[; or {then}]";
    case action::stop_process: return "stop {1:or_process} (pid {0}), or choose another device with CUDA_VISIBLE_DEVICES";
    case action::stop_process_unless_self: return "stop {1:or_process} (pid {0}) unless that is this one, or choose another device with CUDA_VISIBLE_DEVICES";
    case action::allocate_less: return "ask for less at once; or {then}";
    case action::check_free_memory: return "see what is free with nvidia-smi";
    case action::wait_for_process: return "wait for {1:or_process} (pid {0}), stop it if it is yours, or ask for a GPU that no other job shares";
    case action::use_larger_device: return "use a device, a MIG instance or a vGPU profile with more memory";
    case action::uncache_files: return "drop the large files that you have read from the cache (dd if=FILE iflag=nocache count=0); or {then}";
    case action::drop_page_cache: return "drop all of it (sync; echo 1 > /proc/sys/vm/drop_caches)";
    case action::empty_tmpfs: return "delete what is no longer needed in /dev/shm, or raise the limit on memory: a tmpfs counts against it";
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
