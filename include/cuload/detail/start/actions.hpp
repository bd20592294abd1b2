// The advice for a failed start. A comment lists the arguments, of which one in
// brackets may be empty. failures/text/sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off
inline constexpr char report_bug[] = "run nvidia-smi, look for \"Xid\" in the kernel's log, and send the output of `cuload doctor` with a bug report";

// Who takes a step that needs root on the host.
/// then
inline constexpr char as_root[] = CULOAD_DETAIL_BY_PLATFORM(
    "as root, {then}",
    "as an administrator, {then}");
/// then
inline constexpr char on_host[] = "as root on the container's host, {then}";
/// then
inline constexpr char ask_administrator[] = "ask the cluster's administrator to {then}";
/// then
inline constexpr char ask_provider[] = "start a new session, since only the notebook's provider can {then}";
/// then
inline constexpr char if_it_recurs[] = "if that does not last, {then}";

// Looking further.
/// then
inline constexpr char run_nvidia_smi[] = "see whether nvidia-smi works; failing a hint there, {then}";
inline constexpr char read_kernel_log[] = CULOAD_DETAIL_BY_PLATFORM(
    "look for \"NVRM\" and \"Xid\" in the kernel's log (dmesg)",
    "look at the GPU in Device Manager, and for nvlddmkm in the event log");
inline constexpr char trace_system_calls[] = CULOAD_DETAIL_BY_PLATFORM(
    "find the call that fails with strace -f, and check the sandbox and the limits (ulimit -a)",
    "run it outside any sandbox, and look for nvlddmkm in the event log");
inline constexpr char check_interposers[] = "run it without a profiler or another tool that intercepts CUDA's calls";
inline constexpr char check_gpu_computes[] = "check with nvidia-smi -q that the GPU, or its vGPU profile, supports CUDA";
inline constexpr char check_memory_limits[] = CULOAD_DETAIL_BY_PLATFORM(
    "check the limits (ulimit -a) and vm.overcommit_memory, and see what is free with nvidia-smi",
    "check the size of the page file, and see what is free with nvidia-smi");
inline constexpr char try_one_gpu[] = "choose one GPU with CUDA_VISIBLE_DEVICES, and then add the others one at a time";

// The driver.
/// directory; then
inline constexpr char remove_driver_stub[] = "take {0} off {loader_path} and any RPATH or RUNPATH; if no real driver is left, {then}";
inline constexpr char reinstall_driver[] = "reinstall NVIDIA's driver";
inline constexpr char check_stuck_driver[] = "run nvidia-smi. If that fails too, the kernel's log (dmesg) says why; if it does not, run the doctor again";
inline constexpr char check_driver_files[] = "check that all of the driver's libraries are there, readable and of one release, and that {loader_path} has no others";
inline constexpr char provide_ptx_compiler[] = CULOAD_DETAIL_BY_PLATFORM(
    "put the driver's own libnvidia-ptxjitcompiler.so.1 beside its libcuda.so.1, and that directory on {loader_path}",
    "use a build with native code for this GPU, or repair the driver's installation");
/// then
inline constexpr char name_driver_directory[] = "if the driver's libraries are on this machine, name their directory in CULOAD_PATH; else, {then}";
inline constexpr char provide_driver_libraries[] = "install the driver's libraries";
inline constexpr char mount_driver[] = "have the container's runtime mount the host's driver libraries as well as its devices, as NVIDIA's container toolkit does";
inline constexpr char add_compute_capability[] = "start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility";
inline constexpr char update_container_toolkit[] = "update NVIDIA's container toolkit to 1.14.4 or later, or Docker Desktop to 4.31 or later";
/// directory
inline constexpr char use_matching_driver[] = "use the driver that belongs to this machine: put {0} first on {loader_path}";
/// directory, release; then
inline constexpr char use_compat_driver[] = "use the compat driver {1}, which serves data-centre GPUs: put {0} first on {loader_path}; or {then}";
/// file
inline constexpr char use_hosts_driver[] = "start the container again, so that it gets the host's present driver; if {0} is the image's own, take it out of the image";
/// [directory]
inline constexpr char remove_compat_package[] = "[take {0} off {loader_path} and out of ld.so.conf, or ]remove the cuda-compat package";
/// file, the module's release
inline constexpr char remove_old_driver[] = "take {0} off the search path, and use the libraries of driver {1}";
inline constexpr char compare_driver_versions[] = CULOAD_DETAIL_BY_PLATFORM(
    "compare /proc/driver/nvidia/version with the releases in the names of libcuda.so.* and libnvidia-ml.so.*, and use the libraries that match it",
    "remove any nvcuda.dll or nvml.dll that did not come with the installed driver");
inline constexpr char reload_or_reboot[] = "finish the driver's upgrade: once no program uses the GPUs, unload the nvidia modules and load them again, or reboot";
/// [CUDA major]; then
inline constexpr char use_older_build[] = "use a build for an older CUDA[ ({0})]; or {then}";
/// [driver branch], CUDA major to use instead
inline constexpr char update_windows_driver[] = "use a build for CUDA {1}, or update the driver in Windows[ to {0} or later]; install none inside WSL";
inline constexpr char check_windows_driver[] = "check NVIDIA's driver in Windows with nvidia-smi.exe, and then run wsl --shutdown; install no driver inside WSL";

// The kernel's modules.
inline constexpr char load_kernel_module[] = "load the module (modprobe nvidia)";
inline constexpr char load_signed_module[] = "run modprobe nvidia; if it says that the key was rejected, install the distribution's signed modules, or enrol the key with mokutil";
inline constexpr char load_module_for_old_gpu[] = "run modprobe nvidia; if the kernel's log then says that the GPU is not supported, install the proprietary module of a driver that still lists it (580 or older)";
inline constexpr char install_open_module[] = "install the open flavour of the driver's kernel module (such as nvidia-open), and load that";
inline constexpr char install_proprietary_module[] = "install the proprietary flavour of the kernel module, from driver 580 or older, and load that";
/// the driver that has the GPU
inline constexpr char replace_gpu_driver[] = "unload {0} and load nvidia with modprobe, and blacklist {0} in /etc/modprobe.d and the initramfs";
inline constexpr char reload_uvm_module[] = "reload the module once no program uses CUDA (rmmod nvidia_uvm; modprobe nvidia_uvm)";
inline constexpr char disable_hmm[] = "put \"options nvidia_uvm uvm_disable_hmm=1\" in /etc/modprobe.d, and reload that module once no program uses CUDA";
inline constexpr char review_excluded_gpus[] = "check whether that GPU should still be excluded in /etc/modprobe.d";

// The program.
inline constexpr char fork_earlier[] = "fork before the first CUDA call, or start the child anew (in Python, multiprocessing's \"spawn\")";
inline constexpr char call_before_exit[] = "make no CUDA call from an exit handler or a static destructor";
inline constexpr char find_failed_kernel[] = "find that kernel with CUDA_LAUNCH_BLOCKING=1 or compute-sanitizer; only a new process recovers";
inline constexpr char allow_jit[] = "remove the variables CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT, or use a build with native code for this GPU";
/// last index
inline constexpr char choose_device[] = "choose a device from 0 to {0}";

// Getting a GPU.
/// scheduler, [option], [launcher]
inline constexpr char submit_with_gpu[] = "ask {0} for a GPU, and submit the job again[ with {1}][; if it has one already, start the program with {2}]";
/// [option]
inline constexpr char start_container_with_gpu[] = "give the container a GPU[: start it with {0}]";
inline constexpr char request_gpu_for_pod[] = "add nvidia.com/gpu: 1 to the container's resource limits, and the cluster's runtimeClassName for NVIDIA if it has one";
inline constexpr char choose_gpu_runtime[] = "choose a GPU in the notebook's settings, and start the session again";
inline constexpr char request_gpu_from_ray[] = "Ray hides the GPUs from a task or an actor that asked for none: give it num_gpus=1";
/// then
inline constexpr char check_for_gpu[] = "check that this machine has a GPU (lspci -d 10de:); if so, {then}";
inline constexpr char use_machine_with_gpu[] = "use a machine that has an NVIDIA GPU, or attach one to this virtual machine";
inline constexpr char use_virtual_machine[] = "run it in the virtual machine that the GPU is reserved for, or on another machine";
inline constexpr char correct_visible_devices[] = CULOAD_DETAIL_BY_PLATFORM(
    "unset CUDA_VISIBLE_DEVICES, or set it to numbers or UUIDs that nvidia-smi -L lists, each once",
    "remove the variable CUDA_VISIBLE_DEVICES, or set it to numbers or UUIDs that nvidia-smi -L lists, each once");
/// last index
inline constexpr char renumber_visible_devices[] = "CUDA numbers the GPUs that this process can reach from 0: set CUDA_VISIBLE_DEVICES to numbers up to {0}, or to UUIDs";
/// scheduler
inline constexpr char keep_schedulers_devices[] = "leave CUDA_VISIBLE_DEVICES as {0} sets it, and take out whatever changes it in the job's script";

// Reaching a device.
/// [then]
inline constexpr char restart_container[] = "restart the container[; {then}]";
/// [then]
inline constexpr char recreate_pod[] = "restart the container by deleting its pod[; {then}]";
inline constexpr char restart_notebook[] = "start a new session of the notebook";
inline constexpr char keep_device_cgroup[] = "pass the nodes in by CDI or with --device, and check that no-cgroups is off in NVIDIA's container toolkit";
inline constexpr char leave_device_cgroup[] = "if this is a container, restart it; else run outside this service or sandbox, or admit the node with systemd's DeviceAllow";
inline constexpr char allow_in_cgroup[] = "check why the job's device cgroup lacks the GPU that it was given";
inline constexpr char disable_container_label[] = "start the container with --security-opt label=disable";
inline constexpr char allow_in_security_policy[] = "find the denial in the audit log, and allow the device in SELinux or AppArmor";
inline constexpr char change_sandbox[] = "use a newer runsc, with --nvproxy, or another runtime; runsc's log names a call that it lacks";
inline constexpr char allow_in_seccomp[] = "find the call that fails with strace -f, and allow it in the sandbox's seccomp profile, or in the service's SystemCallFilter";
/// then
inline constexpr char share_devices_with_service[] = "if this is a systemd service with PrivateDevices=yes, turn that off; else {then}";
inline constexpr char regenerate_cdi[] = "write the CDI specification anew (nvidia-ctk cdi generate), or correct the number wherever the node is made";
/// path
inline constexpr char open_device_node[] = "open the node to this user (chmod a+rw {0:word}), unless it is closed on purpose";
/// group
inline constexpr char join_group[] = "add this user to the group (usermod -aG {0:word} USER), which counts from the next login";
/// group
inline constexpr char add_group_to_container[] = "start the container with --group-add {0:word}";
/// group
inline constexpr char add_group_to_pod[] = "add {0} to supplementalGroups in the pod's securityContext";
inline constexpr char keep_host_groups[] = "join the node's group on the host, and keep that group in this user namespace";
inline constexpr char create_device_nodes[] = "run nvidia-modprobe -u -c 0, which needs root only where it is not set-uid";
/// then
inline constexpr char create_nodes_on_host[] = "run nvidia-modprobe -u -c 0 on the host, outside the container, and then {then}";
inline constexpr char allow_gpus[] = "let this user use the GPUs";
/// then
inline constexpr char wait_for_boot[] = "if the machine has just started, wait a minute; else, where it has NVSwitch, {then}";
/// then
inline constexpr char wait_for_fabric[] = "try again later, or raise CUDA_FABRIC_INIT_TIMEOUT_MS; else, {then}";
inline constexpr char start_fabric_manager[] = "check that nvidia-fabricmanager runs (systemctl), in the driver's own version";
inline constexpr char attest_gpus[] = "attest the GPUs, and then set them to ready (nvidia-smi conf-compute -srs 1)";

// A GPU that is shared.
/// uid
inline constexpr char run_as_mps_user[] = "run as the daemon's user (uid {0}), or wait for the other clients to end; where MPS is optional, set CUDA_MPS_PIPE_DIRECTORY to an empty directory";
inline constexpr char share_mps_with_container[] = "give the container the host's IPC namespace (--ipc=host, or hostIPC) and the daemon's CUDA_MPS_PIPE_DIRECTORY";
inline constexpr char name_mps_directory[] = "set CUDA_MPS_PIPE_DIRECTORY to the directory of the MPS daemon";
inline constexpr char read_mps_log[] = "see why in control.log and server.log, which are in CUDA_MPS_LOG_DIRECTORY or /var/log/nvidia-mps";
inline constexpr char restart_mps_client[] = "start the program again in a moment; if that fails too, see server.log in CUDA_MPS_LOG_DIRECTORY or /var/log/nvidia-mps";
inline constexpr char use_fewer_mps_clients[] = "wait for another client to end, or run fewer processes on this GPU";
inline constexpr char use_fewer_connections[] = "lower CUDA_DEVICE_MAX_CONNECTIONS, or run fewer processes on this GPU";
/// then
inline constexpr char check_licence[] = "see the licence's status with nvidia-smi -q; to get one, {then}";
inline constexpr char repair_licence[] = "check that the vGPU's licensing service (nvidia-gridd) runs, has its token and reaches its server";
/// then
inline constexpr char ask_for_mig_instance[] = "ask for a MIG instance in place of the whole GPU; if the host has none (nvidia-smi -L), {then}";
inline constexpr char create_mig_instance[] = "create an instance (nvidia-smi mig -i ID -cgi 0 -C), or turn MIG off (nvidia-smi -i ID -mig 0)";
inline constexpr char reach_mig_instance[] = "ask for an instance that nvidia-smi -L lists, by its MIG- UUID; its nodes in /dev/nvidia-caps must be readable";
/// [UUID]; then
inline constexpr char choose_whole_gpu[] = "choose a GPU without MIG by its UUID[ (CUDA_VISIBLE_DEVICES={0})]; or {then}";
inline constexpr char review_mig[] = "check whether MIG should be on for that GPU";
/// then
inline constexpr char use_other_device[] = "use another device; or {then}";
inline constexpr char reset_compute_mode[] = "allow work on this one (nvidia-smi -i ID -c DEFAULT)";
inline constexpr char wait_for_device[] = "wait for that process, or use another device";
inline constexpr char find_device_owner[] = "see what is using it with nvidia-smi";
inline constexpr char find_device_owner_on_host[] = "see what is using it with nvidia-smi on the host";

// A GPU that is broken.
/// then
inline constexpr char avoid_faulty_gpu[] = "run the program again, on another GPU if there is one; if the fault stays, {then}";
inline constexpr char reset_gpu[] = "reset that GPU once it is idle (nvidia-smi -r -i ID)";
inline constexpr char check_hardware[] = "read the Xid in the system's log, check the GPU's power and cooling, and power the machine off and on";

// Memory.
/// [then, as an alternative]
inline constexpr char free_device_memory[] = "free device memory: let the framework reserve less or release its cache, or create handles before the large allocations[; or {then}]";
/// their number; [then, as an alternative]
inline constexpr char reuse_handles[] = "reuse handles, or destroy them: {0} are alive, and each takes device memory[; or {then}]";
/// pid, [name]
inline constexpr char stop_process[] = "stop {1:or_process} (pid {0}), or choose another device with CUDA_VISIBLE_DEVICES";
/// then, as an alternative
inline constexpr char allocate_less[] = "ask for less at once; or {then}";
inline constexpr char check_free_memory[] = "see what is free with nvidia-smi";
/// pid, [name]
inline constexpr char wait_for_process[] = "wait for {1:or_process} (pid {0}), or use a GPU that no other job shares";
inline constexpr char use_larger_device[] = "use a device, a MIG instance or a vGPU profile with more memory";
/// then
inline constexpr char uncache_files[] = "drop the large files that you have read from the cache (dd if=FILE iflag=nocache count=0); or {then}";
inline constexpr char drop_page_cache[] = "drop all of it (sync; echo 1 > /proc/sys/vm/drop_caches)";
inline constexpr char empty_tmpfs[] = "delete what is no longer needed in /dev/shm, or raise the limit on memory: a tmpfs counts against it";
inline constexpr char free_host_memory[] = "free some of the host's memory, or raise this process's limit";
inline constexpr char unprotect_shadow_gap[] = "set ASAN_OPTIONS=protect_shadow_gap=0";
inline constexpr char lift_address_limit[] = "ulimit -v unlimited";

// Device code. An architecture is 10 * major + minor.
/// library
inline constexpr char use_supporting_library[] = "use a release of {0:title} that supports it";
inline constexpr char use_supporting_program[] = "use a release of this program that supports it";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
