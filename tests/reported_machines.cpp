// Failed starts that people have reported in public, rebuilt on the stand-ins. Each comment gives
// the report and the cause that it settled on. A report seldom shows cuInit's own status or a
// node's errno, so those are the ones that the cause should give.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include "support/linux_machine.hpp"

USES_PRIVATE_RECORDS;

namespace {

constexpr gid_t video_group = 44;

void put_wsl() {
  put_libraries({test_gpu{}});
  put_node("/dev/dxg");
}

void put_jetson() {
  put_libraries({test_gpu{}.with_name("Orin")});
  put_node("/dev/nvmap", 0444);
  // As JetPack 6 has them. The module drives only the display.
  put_driver(at("machine"), "1.1");
  set_kernel_module("540.4.0");
}

/// A GPU that the kernel module is loaded for, and cannot start.
void put_gpu_that_does_not_start(const std::string& model) {
  put_working_machine();
  set_gpus({});
  put_pci_gpu("nvidia");
  set_pci_model(model);
}

void load_open_module() {
  write_file("/proc/driver/nvidia/version",
             "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.65.06  Release Build\n");
}

/// Makes /dev/nvidia-uvm a device with the major number 1, and gives the module `module_number`.
void number_uvm(const std::string& module_number) {
  link(std::string("/dev/null"), "/dev/nvidia-uvm");
  replace_file("/proc/devices",
               "Character devices:\n195 nvidia\n" + module_number + " nvidia-uvm\n");
}

/// A filter that allows every call.
void filter_system_calls() {
  sock_filter allow = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  sock_fprog program = {1, &allow};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0 ||
      prctl(PR_SET_SECCOMP, long{SECCOMP_MODE_FILTER}, &program) != 0) {
    skip("it needs seccomp");
  }
}

/// The kernel module is not loaded, so NVML does not start.
void put_machine_without_module(const std::string& bound_driver = "") {
  put_libraries({});
  put_pci_gpu(bound_driver);
  set_standin(setting::nvml_init_result, NVML_ERROR_DRIVER_NOT_LOADED);
}

/// A container whose rules for devices lack the GPU's nodes.
void put_container_without_device_rules() {
  put_working_machine();
  enter_docker();
  block_nodes({"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0"});
  set_standin(setting::nvml_init_result, NVML_ERROR_UNKNOWN);
  fail_init(CUDA_ERROR_NO_DEVICE);
}

/// MIG is on, with no instance, for the first GPU of two.
void put_partial_mig() {
  put_working_machine({test_gpu{}, test_gpu{}});
  set_standin(setting::mig_mode, NVML_DEVICE_MIG_ENABLE);
  set_standin(setting::gpu_without_mig, 1);
}

/// Checks that the default search finds a driver that only this directory has.
void check_driver_is_found_in(const std::string& directory) {
  put_driver(directory, module_release);
  set_gpus({test_gpu{}});
  const auto survey = cuload::try_survey(search_path::defaults());
  REQUIRE_MESSAGE(survey.has_value(), (survey ? "" : survey.error().message));
  CHECK(parent(survey->driver.path) == directory);
}

/// Lets a test add files to a directory of the system, which keeps its contents.
void overlay(const std::string& directory) {
  const std::string layer = at("layer");
  replace_directory(parent(write_file(join(layer, "x"), "")));
  const std::string options = "lowerdir=" + directory +
                              ",upperdir=" + parent(write_file(layer + "/upper/x", "")) +
                              ",workdir=" + parent(write_file(layer + "/work/x", ""));
  if (mount("overlay", directory.c_str(), "overlay", 0, options.c_str()) != 0) {
    skip("it needs an overlay, to add a directory to the system's");
  }
  // The overlay keeps its layer, and the test's directory can then be removed.
  umount2(layer.c_str(), MNT_DETACH);
}

}  // namespace

// https://github.com/GoogleCloudPlatform/cluster-toolkit/issues/2634: srun was given no --gpus.
TEST_CASE("Slurm: a job that asked for no GPU is told to ask for one") {
  put_working_machine();
  set_gpus({});
  enter_slurm_job();
  block_nodes({"/dev/nvidia0"});
  check_problem({"no_device", {"Slurm job was given no GPU"}, {"--gpus=1"}});
}

// https://github.com/ray-project/ray/pull/7014: an older Slurm puts a word in the variable when it
// grants no GPU.
TEST_CASE("Slurm: NoDevFiles is not answered by taking another job's GPU") {
  put_working_machine();
  enter_slurm_job();
  set_variable("CUDA_VISIBLE_DEVICES", "NoDevFiles");
  check_problem({"no_device", {"given no GPU", "NoDevFiles"}, {"--gpus=1"}, {"unset"}});
}

// https://github.com/NVIDIA/pyxis/issues/47: the variable has the host's number for the GPU, and
// the container has fewer.
TEST_CASE("Slurm: the host's index in an enroot container is too large") {
  put_working_machine();
  enter_slurm_job();
  set_variable("SLURM_JOB_GPUS", "2");
  remove_path("/dev/nvidia0");
  put_node("/dev/nvidia2");
  set_variable("CUDA_VISIBLE_DEVICES", "2");
  check_problem({"no_device", {"of the 1 installed"}, {"numbers up to 0"}, {"unset"}});
}

// https://github.com/NVIDIA/nvidia-container-toolkit/issues/251: a daemon-reload has systemd write
// the container's device rules anew.
TEST_CASE("Docker: a container that lost its GPU to systemd is to be restarted") {
  put_container_without_device_rules();
  check_problem({"device_access", {"device cgroup"}, {"restart the container"}});
}

// https://github.com/NVIDIA/nvidia-container-toolkit/issues/580: the toolkit was set not to touch
// cgroups. From inside it looks like the case above, and a restart does not help.
TEST_CASE("Docker: no-cgroups is named for when a restart does not help") {
  put_container_without_device_rules();
  check_cause("device_access", {"if that does not last", "no-cgroups", "--device"});
}

// https://github.com/GoogleCloudPlatform/compute-gpu-installation/issues/46: GKE mounts the driver
// where the loader does not look.
TEST_CASE("Kubernetes: the driver that GKE mounts is found") {
  replace_directory("/usr/local");
  enter_pod();
  check_driver_is_found_in("/usr/local/nvidia/lib64");
}

// https://github.com/gpustack/gpustack/issues/4678: the image's own, older library is taken in
// place of the host's.
TEST_CASE("Kubernetes: an image's old library is answered with the host's copy") {
  put_working_machine();
  enter_pod();
  put_driver(at("machine"), "575.57.08");
  replace_directory("/usr/local");
  put_driver("/usr/local/nvidia/lib64", module_release);
  fail_init(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
  check_problem(
      {"driver_mismatch", {"575.57.08", module_release}, {"put /usr/local/nvidia/lib64 first"}});
}

// https://github.com/NVIDIA/nvidia-docker/issues/1515: the image's newer compat library is loaded
// on a GeForce.
TEST_CASE("Docker: a compat library on a GeForce is to be removed") {
  put_working_machine();
  enter_docker();
  set_standin(setting::brand, NVML_BRAND_GEFORCE);
  link(put_driver(at("cuda/compat"), "595.45.04") + "/libcuda.so.1", at("machine/libcuda.so.1"));
  fail_init(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE);
  check_problem({"driver_mismatch", {"does not serve this GPU"}, {"cuda-compat"}, {"take"}});
}

// https://github.com/NVIDIA/nvidia-container-toolkit/issues/210: the user's namespace does not map
// the host's group.
TEST_CASE("Podman: a rootless container is told to keep its groups") {
  put_working_machine();
  enter_podman();
  put_group_node("/dev/nvidiactl", nobody, 0600);
  set_standin(setting::nvml_init_result, NVML_ERROR_NO_PERMISSION);
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem_as_user(
      {"device_access", {"/dev/nvidiactl"}, {"--group-add keep-groups"}, {"usermod"}});
}

// https://github.com/redhat-et/triton-dev-containers/issues/61: SELinux refuses the container's
// label. A device on a nodev mount gives the same EACCES at mode 666.
TEST_CASE("Podman: a node that its mode opens and a policy closes points at SELinux") {
  put_working_machine();
  enter_podman();
  REQUIRE(mount("/dev/null", "/dev/nvidiactl", nullptr, MS_BIND, nullptr) == 0);
  if (mount(nullptr, "/dev/nvidiactl", nullptr, MS_REMOUNT | MS_BIND | MS_NODEV, nullptr) != 0) {
    skip("it needs to change a mount's options");
  }
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem({"device_access", {"SELinux"}, {"--security-opt label=disable"}});
  umount2("/dev/nvidiactl", MNT_DETACH);
}

// https://github.com/apptainer/singularity/issues/1441: after a boot nothing has loaded nvidia_uvm,
// and the container cannot.
TEST_CASE("Apptainer: the missing UVM node is to be made outside the container") {
  put_working_machine();
  set_variable("SINGULARITY_CONTAINER", "a.sif");
  remove_path("/dev/nvidia-uvm");
  fail_init(CUDA_ERROR_UNKNOWN);
  check_problem({"device_access",
                 {"/dev/nvidia-uvm is missing"},
                 {"nvidia-modprobe -u -c 0 on the host"},
                 {"sudo", "--gpus"}});
}

// https://github.com/google/gvisor/issues/9846: the sandbox does not pass on one of the driver's
// calls. Only the host's log proves it.
TEST_CASE("gVisor: the sandbox is the suspect where the nodes open") {
  put_working_machine();
  enter_gvisor();
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem({"no_device", {"Suspect: the gVisor sandbox"}, {"runsc"}});
  fail_init(CUDA_ERROR_OPERATING_SYSTEM);
  check_problem({"unknown", {"Suspect: the gVisor sandbox"}, {"runsc"}});
}

// https://github.com/google/gvisor/issues/13060: the pod gets the nodes, and none of the libraries.
TEST_CASE("gVisor: a pod with nodes and no libraries is not told to install a driver") {
  put_libraries({test_gpu{}});
  enter_pod();
  enter_gvisor();
  put_node("/dev/nvidiactl");
  put_node("/dev/nvidia0");
  remove_driver();
  check_problem({"no_driver", {}, {"mount the host's driver libraries"}, {"install NVIDIA"}});
}

// https://github.com/NVIDIA/cuml/issues/5624: another libcuda is loaded in place of WSL's own.
TEST_CASE("WSL: a Linux driver is answered with the copy from Windows") {
  put_wsl();
  overlay("/usr/lib");
  put("driver", "/usr/lib/wsl/lib");
  check_healthy();
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem({"driver_mismatch", {"under WSL"}, {"put /usr/lib/wsl/lib first"}, {"modprobe"}});
}

// https://github.com/NVIDIA/nvidia-container-toolkit/issues/520: an old toolkit leaves out a
// library that newer Windows drivers need.
TEST_CASE("WSL: status 500 in a container asks for a newer toolkit") {
  put_wsl();
  enter_docker();
  check_healthy();
  fail_init(CUDA_ERROR_NOT_FOUND);
  check_problem({"driver_mismatch", {"(500)"}, {"container toolkit to 1.14.4"}});
}

// https://github.com/NVIDIA/nvidia-docker/issues/1449: the container's user is not in the group
// that may read /dev/nvmap.
TEST_CASE("Jetson: a user outside the video group is told to add it") {
  put_jetson();
  check_healthy();
  enter_docker();
  put_group_node("/dev/nvmap", video_group, 0440);
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem_as_user({"device_access", {"/dev/nvmap"}, {"--group-add 44"}});
}

// https://github.com/dusty-nv/jetson-containers/issues/1136: only root can start CUDA. The render
// group is likely, but the report does not settle it.
TEST_CASE("Jetson: a closed render node is a suspect, and a read-only nvmap is not") {
  put_jetson();
  enter_docker();
  put_group_node("/dev/dri/renderD128", 104);
  fail_init(CUDA_ERROR_NOT_SUPPORTED);
  check_problem_as_user(
      {"unknown", {"Suspect: this user may not open /dev/dri"}, {"--group-add 104"}, {"nvmap"}});
}

// https://github.com/ollama/ollama/issues/2934: nvidia_uvm does not survive a suspend.
TEST_CASE("suspend: nvidia_uvm is suspected only on a machine that has slept") {
  put_working_machine();
  fail_init(CUDA_ERROR_UNKNOWN);
  put_in_sys("power/suspend_stats/success", "0\n");
  check_problem({"unknown", {"internal error"}, {}, {"rmmod"}});
  put_in_sys("power/suspend_stats/success", "1\n");
  check_problem({"unknown", {"Suspect: the nvidia_uvm module"}, {"rmmod nvidia_uvm"}});
  check_problem_as_user({"unknown", {}, {"as root, reload"}});
}

// https://github.com/NVIDIA/open-gpu-kernel-modules/issues/797: cuInit fails until HMM is off.
TEST_CASE("HMM: it is suspected while it is on, and not once it is off") {
  put_working_machine();
  fail_init(CUDA_ERROR_NOT_INITIALIZED);
  put_in_sys("module/nvidia_uvm/parameters/uvm_disable_hmm", "N\n");
  check_problem({"unknown", {"HMM"}, {"uvm_disable_hmm=1"}, {"fork"}});
  put_in_sys("module/nvidia_uvm/parameters/uvm_disable_hmm", "Y\n");
  check_problem({"unknown", {}, {}, {"HMM", "fork"}});
}

// https://github.com/MicrosoftDocs/azure-docs/issues/111536: a GPU VM with Secure Boot does not
// load the module. A commenter infers that its signature is refused.
TEST_CASE("Secure Boot: it is suspected where the module is not loaded") {
  put_machine_without_module();
  check_problem(
      {"no_device", {"0000:01:00.0", "not loaded"}, {"modprobe nvidia"}, {"Secure Boot"}});
  put_in_sys("firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c",
             std::string("\6\0\0\0\1", 5));
  check_problem({"no_device", {"Suspect: Secure Boot"}, {"signed modules"}});
}

// https://github.com/negativo17/nvidia-driver/issues/73: nouveau had not been disabled.
TEST_CASE("nouveau: the driver that has the GPU is named") {
  put_machine_without_module("nouveau");
  check_problem({"no_device", {"bound to nouveau"}, {"blacklist nouveau"}});
}

// https://github.com/beclab/Olares/pull/3963: the kernel's new driver binds first.
TEST_CASE("nova: any other driver is named too") {
  put_machine_without_module("NovaCore");
  link(std::string("../../../../module/nova_core"), "/sys/bus/pci/drivers/NovaCore/module");
  check_problem({"no_device", {"bound to nova_core"}, {"blacklist nova_core"}});
}

// https://github.com/nagadit/DeepFaceLab_Linux/issues/89: making a context fails on one machine,
// whose GPU has bad memory.
TEST_CASE("ECC: an uncorrectable error is the hardware's, and no kernel's") {
  put_working_machine();
  set_standin(setting::uncorrected_errors, 3);
  check_cause("unknown", {"uncorrectable ECC errors is 3"});
  set_standin(setting::context_device, 0);
  set_standin(setting::sticky_error, CUDA_ERROR_ECC_UNCORRECTABLE);
  check_problem({"device_fault", {"ECC"}, {"another GPU"}, {"kernel with"}});
}

// https://github.com/wilicc/gpu-burn/issues/1: the GPU falls off the bus while in use. The report
// has no later start, which is the second half here.
TEST_CASE("Xid 79: a GPU that has fallen off the bus is a device_fault") {
  put_working_machine();
  set_standin(setting::first_gpu_result, NVML_ERROR_GPU_IS_LOST);
  check_cause("device_fault", {"NVML_ERROR_GPU_IS_LOST"});
  for (const int status : {CUDA_ERROR_UNKNOWN, CUDA_ERROR_NO_DEVICE}) {
    fail_init(status);
    check_problem({"device_fault", {"GPU 0 has failed"}, {"another GPU", "Xid"}, {"rmmod"}});
  }
}

// https://github.com/gpustack/gpustack/issues/1254: a machine with NVSwitch lacks Fabric Manager.
TEST_CASE("NVSwitch: Fabric Manager is to be started on the host") {
  put_working_machine();
  enter_docker();
  fail_init(CUDA_ERROR_SYSTEM_NOT_READY);
  check_problem(
      {"device_access", {"Fabric Manager"}, {"wait", "container's host", "nvidia-fabricmanager"}});
}

// https://github.com/NVIDIA/nvidia-docker/issues/1543: a client waits behind another user's server.
TEST_CASE("MPS: a client that hangs is told to run as the daemon's user") {
  put_working_machine();
  enter_docker();
  put_mps_pipe_of(1000);
  cuload::detail::doctor_settings options;
  options.earlier_try = cuload::detail::driver_failure::no_answer;
  check_problem({"load_failed", {"MPS"}, {"uid 1000"}}, options);
}

// https://github.com/bottlerocket-os/bottlerocket/issues/4673: the socket is root's, and the pod
// runs as another user.
TEST_CASE("MPS: a pod that is not root is told whose socket it is") {
  put_working_machine();
  enter_pod();
  put_mps_pipe();
  fail_init(CUDA_ERROR_MPS_CONNECTION_FAILED);
  check_problem_as_user({"device_access", {"another user (uid 0)"}, {"run as"}, {"start nvidia"}});
}

// https://github.com/NVIDIA/nvidia-docker/issues/1396: a client that has an IPC namespace of its
// own crashes.
TEST_CASE("MPS: a container that crashes is told to share IPC") {
  put_working_machine();
  enter_docker();
  put_mps_pipe();
  cuload::detail::doctor_settings options;
  options.earlier_try = cuload::detail::driver_failure::crash;
  check_problem({"load_failed", {"crashed", "Suspect: MPS"}, {"--ipc=host"}}, options);
}

// https://github.com/Azure/AKS/issues/4870: the nodes' driver came without its licensing service.
TEST_CASE("vGPU: status 46 with no licence is not a busy device") {
  put_working_machine();
  enter_pod();
  set_standin(setting::virtualization, NVML_GPU_VIRTUALIZATION_MODE_VGPU);
  set_standin(setting::context_device, 0);
  set_standin(setting::sticky_error, CUDA_ERROR_DEVICE_UNAVAILABLE);
  check_problem({"device_access", {"no licence"}, {"administrator", "nvidia-gridd"}});
}

// https://github.com/wilicc/gpu-burn/issues/36: MIG was left on for some of the GPUs.
TEST_CASE("MIG: left on for some GPUs, it is the suspect for no device") {
  put_partial_mig();
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem({"no_device", {"Suspect: MIG, which is on for GPU 0"}, {second_uuid}});
}

// https://github.com/wilicc/gpu-burn/issues/122: MIG on one GPU breaks a start on another.
TEST_CASE("MIG: on for another GPU, it is the suspect for status 3") {
  put_partial_mig();
  set_variable("CUDA_VISIBLE_DEVICES", "1");
  fail_init(CUDA_ERROR_NOT_INITIALIZED);
  check_problem({"unknown", {"Suspect: MIG"}, {second_uuid}, {"fork"}});
}

// https://github.com/googlecolab/colabtools/issues/4300: only LD_LIBRARY_PATH leads to the driver.
TEST_CASE("Colab: the driver is found once LD_LIBRARY_PATH has been overwritten") {
  overlay("/usr");
  replace_directory("/usr/local");
  // The overlay shows the machine's own driver again, if it has one.
  if (cuload::try_load(request{}.need("driver"))) skip("this machine has a driver of its own");
  set_variable("COLAB_RELEASE_TAG", "1");
  check_driver_is_found_in("/usr/lib64-nvidia");
}

// https://github.com/triton-lang/triton/pull/2019: ld.so.cache is stale, and lacks the driver.
TEST_CASE("Kaggle: a search path that misses the driver is told where it is") {
  put_working_machine();
  remove_driver();
  set_variable("KAGGLE_KERNEL_RUN_TYPE", "Interactive");
  replace_directory("/usr/local");
  put_driver("/usr/local/nvidia/lib64", module_release);
  check_problem({"no_driver", {"is in /usr/local/nvidia/lib64"}, {"put /usr/local/nvidia/lib64"}});
}

// https://github.com/NVIDIA/nvidia-container-toolkit/issues/1934: the CDI specification has a major
// number that the module no longer has.
TEST_CASE("CDI: a UVM node with an old major number is named") {
  put_working_machine();
  enter_docker();
  fail_init(CUDA_ERROR_UNKNOWN);
  number_uvm("  1");
  check_problem({"unknown", {}, {}, {"major number"}});
  number_uvm("509");
  check_problem({"device_access",
                 {"major number 1", "now has 509"},
                 {"restart the container", "nvidia-ctk cdi generate"},
                 {"rmmod"}});
}

// https://github.com/negativo17/nvidia-driver/issues/29: a package made the node with a fixed
// number.
TEST_CASE("udev: a UVM node with the wrong major number is to be made again") {
  put_working_machine();
  number_uvm("243");
  fail_init(CUDA_ERROR_UNKNOWN);
  check_problem({"device_access", {"now has 243"}, {"nvidia-modprobe -u"}});
}

// https://github.com/Start9Labs/start-technologies/pull/3693: the same release of the driver works
// once the module is the open one.
TEST_CASE("Blackwell: the proprietary kernel module is the cause, and the open one is not") {
  put_gpu_that_does_not_start("0x2e12");
  check_problem({"no_device", {"only the open kernel module"}, {"nvidia-open"}});
  load_open_module();
  check_problem({"no_device", {}, {"nvidia-smi"}, {"flavour"}});
}

// https://github.com/zzzhouuu/truenas-nvidia-drivers/issues/20: a Tesla P4 under the open module.
TEST_CASE("Pascal: the open kernel module is the cause, and the proprietary one is not") {
  put_gpu_that_does_not_start("0x1bb3");
  check_problem({"no_device", {}, {"nvidia-smi"}, {"flavour"}});
  load_open_module();
  check_problem({"no_device", {"older than Turing"}, {"proprietary flavour"}});
}

// https://github.com/negativo17/nvidia-driver/issues/158: an upgrade brought the open module, which
// refuses a GT 1030 and does not stay loaded.
TEST_CASE("Pascal: its age is the suspect where no kernel module is loaded") {
  put_machine_without_module();
  set_pci_model("0x1d01");
  check_problem({"no_device", {"Suspect: the GPU's age"}, {"modprobe nvidia", "proprietary"}});
  set_pci_model("0x1e04");
  check_problem({"no_device", {}, {"modprobe nvidia"}, {"proprietary"}});
}

// https://github.com/NVIDIA/nvtrust/issues/56: the GPU had not been set to ready.
TEST_CASE("confidential computing: GPUs that are not ready are not Fabric Manager's fault") {
  put_working_machine();
  set_standin(setting::confidential, 1);
  set_standin(setting::attested, 1);
  check_healthy();
  fail_init(CUDA_ERROR_SYSTEM_NOT_READY);
  check_problem({"device_access", {}, {}, {"conf-compute"}});
  reset_standin(setting::attested);
  check_problem({"device_access", {"confidential"}, {"attest", "-srs 1"}, {"Fabric"}});
}

// https://github.com/huggingface/huggingface_hub/issues/4134: the fabric's state never completes.
// The report does not say why.
TEST_CASE("NVSwitch: a GPU that has not joined the fabric is named") {
  put_working_machine();
  enter_pod();
  set_standin(setting::fabric_state, NVML_GPU_FABRIC_STATE_COMPLETED);
  check_healthy();
  set_standin(setting::fabric_state, NVML_GPU_FABRIC_STATE_IN_PROGRESS);
  fail_init(CUDA_ERROR_SYSTEM_NOT_READY);
  check_problem({"device_access", {"GPU 0 has not joined"}, {"wait", "administrator"}});
}

// https://github.com/NVIDIA/OpenShell/issues/1696: the sandbox's filter refuses memfd_create.
TEST_CASE("seccomp: a filter is the suspect for status 304, and is no problem by itself") {
  put_working_machine();
  filter_system_calls();
  check_healthy();
  fail_init(CUDA_ERROR_OPERATING_SYSTEM);
  check_problem({"unknown", {"Suspect: the seccomp filter"}, {"strace", "seccomp profile"}});
}

// https://github.com/jupyterhub/systemdspawner/issues/67: the service has a /dev of its own.
TEST_CASE("systemd: a service with no nodes is told of PrivateDevices") {
  put_libraries({});
  set_kernel_module(module_release);
  set_standin(setting::nvml_init_result, NVML_ERROR_DRIVER_NOT_LOADED);
  check_problem({"device_access", {"are missing"}, {"nvidia-modprobe"}, {"PrivateDevices"}});
  set_variable("INVOCATION_ID", "1");
  check_problem({"device_access", {"are missing"}, {"PrivateDevices=yes"}});
}

// https://github.com/ray-project/ray/issues/5214: the task asked for CPUs alone.
TEST_CASE("Ray: a task that asked for no GPU is told to ask Ray for one") {
  put_working_machine();
  set_variable("RAY_RAYLET_PID", "7");
  set_variable("CUDA_VISIBLE_DEVICES", "0");
  check_healthy();
  set_variable("CUDA_VISIBLE_DEVICES", "");
  check_problem({"no_device", {}, {"num_gpus=1"}, {"unset"}});
  enter_slurm_job();
  set_variable("SLURM_JOB_GPUS", "0");
  check_problem({"no_device", {}, {"num_gpus=1"}});
}

// https://github.com/microsoft/WSL/issues/10269: four GPUs give status 2 together, and not in
// smaller sets. The report has that cure, but not the mechanism.
TEST_CASE("WSL: status 2 with several idle GPUs is not blamed on the host's memory") {
  if (sanitized) skip("under AddressSanitizer that status has another cause");
  put_wsl();
  set_gpus(std::vector<test_gpu>(4));
  fail_init(CUDA_ERROR_OUT_OF_MEMORY);
  check_problem({"unknown", {"Suspect: WSL"}, {"choose one GPU"}, {"free some"}});
}

// https://github.com/sylabs/singularity/issues/471: the host has instances, and the container was
// given the whole GPU without them.
TEST_CASE("MIG: a container that sees no instance asks for one before any is created") {
  put_working_machine();
  set_variable("SINGULARITY_CONTAINER", "a.sif");
  set_standin(setting::mig_mode, NVML_DEVICE_MIG_ENABLE);
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem({"no_device", {"that this process can see"}, {"if the host has none"}});
  CHECK(begins_with(ask_doctor().problems.at(0).fix, "ask for a MIG instance"));
}
