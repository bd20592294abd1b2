// Jobs, containers and shared GPUs, each both healthy and broken.
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cuload/driver.hpp>
#include <future>
#include <sstream>
#include <thread>

#include "support/linux_machine.hpp"

USES_PRIVATE_RECORDS;

namespace {

test_gpu exclusive_gpu() { return test_gpu{}.with_compute_mode(CU_COMPUTEMODE_EXCLUSIVE_PROCESS); }

/// Gives the first of NVML's other processes a name. /proc has one for a thread's id too.
void name_other_process(const char* name) {
  std::promise<int> started;
  std::future<int> id = started.get_future();
  std::thread([name, started = std::move(started)]() mutable {
    prctl(PR_SET_NAME, name);
    started.set_value(static_cast<int>(syscall(SYS_gettid)));
    while (true) pause();
  }).detach();
  set_standin(setting::first_other_pid, id.get());
}

cuload::detail::doctor_settings after_no_answer() {
  cuload::detail::doctor_settings options;
  options.earlier_try = cuload::detail::driver_failure::no_answer;
  return options;
}

void allow_hmm() { put_in_sys("module/nvidia_uvm/parameters/uvm_disable_hmm", "N\n"); }

std::string size_line(const std::string& key, std::uint64_t bytes) {
  return key + ":  " + std::to_string(bytes / 1024) + " kB\n";
}

/// A host with 128 GiB.
void set_host_memory(std::uint64_t unused, std::uint64_t page_cache) {
  replace_file("/proc/meminfo", size_line("MemTotal", 128 * gibibyte) +
                                    size_line("MemFree", unused) +
                                    size_line("MemAvailable", unused + page_cache) +
                                    size_line("Cached", page_cache) + size_line("Shmem", 0));
}

/// A container whose memory is all file data, of which `tmpfs` has no disk behind it.
void fill_container(std::uint64_t limit, std::uint64_t tmpfs) {
  const std::string size = std::to_string(limit);
  put_in_sys("fs/cgroup/memory.max", size);
  put_in_sys("fs/cgroup/memory.current", size);
  put_in_sys("fs/cgroup/memory.stat",
             "anon 0\nfile " + size + "\nshmem " + std::to_string(tmpfs) + "\n");
}

/// A driver for CUDA 12.2, with one for CUDA 13 unused in the toolkit. Returns its directory.
std::string put_unused_compat_driver() {
  put_working_machine();
  set_kernel_module("535.216.03");
  set_driver_cuda(12, 2);
  replace_directory("/usr/local");
  return put_driver("/usr/local/cuda/compat", module_release);
}

/// The numbers of the enumerators "CUDA_ERROR_NAME = NUMBER" in the text of a cuda.h.
std::vector<int> errors_in(const std::string& header) {
  std::vector<int> errors;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    char sign = 0;
    int number = 0;
    if (words >> name >> sign >> number && begins_with(name, "CUDA_ERROR_") && sign == '=') {
      errors.push_back(number);
    }
  }
  return errors;
}

/// Whether it is the status of a module, a stream, a graph or a resource, which a start has none
/// of.
bool is_of_later_work(int status) {
  const std::pair<int, int> ranges[] = {{6, 8},     {47, 47},   {200, 208}, {210, 213}, {215, 219},
                                        {224, 225}, {227, 227}, {300, 301}, {400, 402}, {600, 600},
                                        {701, 701}, {703, 709}, {711, 713}, {720, 720}, {811, 812},
                                        {900, 910}, {912, 915}, {917, 918}};
  return std::any_of(std::begin(ranges), std::end(ranges), [&](const auto& range) {
    return range.first <= status && status <= range.second;
  });
}

}  // namespace

TEST_CASE("an exclusive GPU with an MPS server and another client is healthy") {
  put_working_machine({exclusive_gpu()});
  set_standin(setting::other_processes, 2);
  name_other_process("nvidia-cuda-mps-server");
  check_healthy();
  put_mps_pipe();
  check_healthy();
  CHECK(check_cause("unknown").diagnosis->suspects.empty());
}

TEST_CASE("an MPS server whose pid has no name in a container is healthy") {
  put_working_machine({exclusive_gpu()});
  enter_docker();
  set_standin(setting::other_processes, 2);
  check_healthy();
  set_standin(setting::mps_clients, 1);
  check_cause("unknown", {"is no client of its server", "--ipc=host"});
  reset_standin(setting::mps_clients);
  put_mps_pipe();
  check_healthy();
  check_cause("unknown", {"a busy device"});
}

TEST_CASE("an exclusive GPU that another program has is busy, whatever pipe was left behind") {
  put_working_machine({exclusive_gpu()});
  put_mps_pipe();
  set_standin(setting::other_processes, 1);
  name_other_process("trainer");
  check_problem({"device_busy", {"trainer (pid"}, {"wait for that process"}});
}

TEST_CASE("a driver that does not answer makes another user's MPS daemon the suspect") {
  put_working_machine();
  check_problem({"load_failed", {"did not answer"}, {"nvidia-smi"}, {"MPS"}}, after_no_answer());
  put_mps_pipe_of(1000);
  check_problem(
      {"load_failed", {"Suspect: MPS", at("mps"), "uid 1000"}, {"run as the daemon's user"}},
      after_no_answer());
  check_healthy();
}

TEST_CASE("an idle GPU with 1 GiB in all is healthy, and is full only once that is in use") {
  const test_gpu tiny = test_gpu{}.with_total_mib(1024);
  put_working_machine({tiny.with_free_mib(980)});
  check_healthy();
  check_cause("unknown", {"nearly idle", "with more memory"});
  set_gpus({tiny.with_free_mib(200)});
  check_problem({"out_of_memory", {"200 MiB of 1.00 GiB"}});
}

TEST_CASE(
    "status 3 in a process that never forked is not forked, and HMM is suspected if it is on") {
  put_working_machine();
  check_healthy();
  fail_init(CUDA_ERROR_NOT_INITIALIZED);
  check_problem({"unknown", {"CUDA_ERROR_NOT_INITIALIZED"}, {"nvidia-smi"}, {"fork", "hmm"}});
  allow_hmm();
  check_problem({"unknown", {"Suspect: HMM"}, {"uvm_disable_hmm=1"}, {"fork"}});
  check_cause("unknown", {"suspect        HMM", "uvm_disable_hmm=1"});
}

TEST_CASE("a child is forked when other code than cuload started CUDA in its parent") {
  put_working_machine();
  allow_hmm();
  void* driver = load_directly(at("machine/libcuda.so.1"));
  REQUIRE(reinterpret_cast<int (*)(unsigned)>(cuload::system_loader::find_symbol(driver, "cuInit"))(
              0) == 0);
  CHECK(true_in_child([] {
    const cuload::failure failure = cuload::try_survey(directories({at("machine")})).error();
    return failure.cause == "forked" && !has(failure.message, "HMM");
  }));
}

TEST_CASE("a child is not forked when its parent never loaded the driver") {
  put_working_machine();
  fail_init(CUDA_ERROR_NOT_INITIALIZED);
  CHECK(true_in_child([] {
    load_directly(at("machine/libcuda.so.1"));
    return cuload::try_survey(directories({at("machine")})).error().cause == "unknown";
  }));
}

TEST_CASE("a fork is only a suspect once the parent is gone") {
  if (emulated) skip("an emulator cannot adopt a process");
  put_working_machine();
  fail_init(CUDA_ERROR_NOT_INITIALIZED);
  // This process adopts the orphan, and is made to look like another program.
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  replace_file("/proc/" + std::to_string(getpid()) + "/cmdline", "init");
  const pid_t adopter = getpid();
  REQUIRE(true_in_child([&] {
    if (fork() != 0) return true;
    while (getppid() != adopter) usleep(1000);
    load_directly(at("machine/libcuda.so.1"));
    const cuload::failure failure = cuload::try_survey(directories({at("machine")})).error();
    return failure.cause == "unknown" && has(failure.message, "suspect        a fork");
  }));
  int status = -1;
  wait(&status);
  CHECK(status == 0);
}

TEST_CASE("nodes that give EPERM at mode 666 are the device cgroup's doing") {
  put_working_machine();
  block_nodes({"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0"});
  fail_init(CUDA_ERROR_NO_DEVICE);
  check_problem(
      {"device_access", {"device cgroup", "EPERM"}, {"if this is a container, restart it"}});
  enter_docker();
  check_problem({"device_access", {"device cgroup", "reset"}, {"restart the container"}});
  enter_pod();
  check_problem({"device_access", {"device cgroup"}, {"deleting its pod", "administrator"}});
}

TEST_CASE("a job that has one GPU of two, with the other closed, is healthy") {
  put_working_machine();
  enter_slurm_job();
  set_variable("SLURM_JOB_GPUS", "0");
  set_variable("CUDA_VISIBLE_DEVICES", "0");
  block_nodes({"/dev/nvidia1"});
  check_healthy();
  fail_init(CUDA_ERROR_UNKNOWN);
  check_problem({"unknown", {}, {"ask the cluster's administrator"}, {"cgroup", "rmmod"}});
}

TEST_CASE("a compat driver that lies unused is the first fix for an old driver") {
  if (emulated) skip("the search starts by listing /, for which the emulator shows its own root");
  const std::string compat = put_unused_compat_driver();
  set_standin(setting::brand, NVML_BRAND_TESLA);
  check_problem({"driver_too_old",
                 {"12.2"},
                 {"use the compat driver 580.65.06", "put " + compat + " first"}});
  check_cause("driver_too_old", {"fix: use the compat driver", "other drivers  " + compat});
  enter_docker();
  check_problem({"driver_too_old",
                 {},
                 {compat, "older CUDA (12)", "container's host, update the driver to 580"}});
}

TEST_CASE("a compat driver is not offered for a GeForce, or if it is too old itself") {
  const std::string compat = put_unused_compat_driver();
  set_standin(setting::brand, NVML_BRAND_GEFORCE_RTX);
  check_problem({"driver_too_old", {}, {"use a build for CUDA 12, or update"}, {"compat"}});
  set_standin(setting::brand, NVML_BRAND_TESLA);
  put_driver(compat, "575.57.08");
  check_problem({"driver_too_old", {}, {"update the driver to 580"}, {"compat"}});
}

TEST_CASE("a compat driver in use over an older module is healthy, as is an older one unused") {
  put_working_machine();
  put_driver(at("machine"), "595.45.04");
  set_variable("CUDA_HOME", at("toolkit"));
  put_driver(at("toolkit/compat"), "575.57.08");
  check_healthy();
}

TEST_CASE("a vGPU with no licence is named, and one with a licence is healthy") {
  put_working_machine();
  set_standin(setting::virtualization, NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH);
  check_healthy();
  set_standin(setting::virtualization, NVML_GPU_VIRTUALIZATION_MODE_VGPU);
  check_problem({"device_access", {"vGPU that has no licence"}, {"nvidia-gridd"}});
  check_cause("device_access", {"no licence"});
  set_gpus({test_gpu{}.with_free_mib(96)});
  check_cause("out_of_memory", {"suspect        device 0 is a vGPU"});
  set_gpus({test_gpu{}});
  set_standin(setting::licensed, 1);
  check_healthy();
}

TEST_CASE("on unified memory the page cache is a suspect, with the driver's own figure") {
  put_working_machine({test_gpu{}.with_total_mib(128 * 1024).with_free_mib(200)});
  set_standin(setting::integrated, 1);
  set_host_memory(200 * mebibyte, 110 * gibibyte);
  check_healthy();
  check_cause("unknown", {"only 200 MiB is unused"});
  set_standin(setting::context_device, 0);
  const cuload::failure failure =
      check_cause("unknown", {"page cache has 110.00 GiB", "the driver sees only 200 MiB free",
                              "fix: drop the large files"});
  for (const std::string& item : failure.diagnosis->ruled_out) CHECK_FALSE(has(item, "memory"));

  set_gpus({test_gpu{}.with_total_mib(128 * 1024).with_free_mib(100 * 1024)});
  set_host_memory(100 * gibibyte, 10 * gibibyte);
  CHECK(check_cause("unknown").diagnosis->suspects.empty());
}

TEST_CASE(
    "a container that is filled through /dev/shm is out of memory, but not one full of cache") {
  put_working_machine();
  set_host_memory(100 * gibibyte, 10 * gibibyte);
  fill_container(4 * gibibyte, 0);
  check_healthy();
  fill_container(4 * gibibyte, 4 * gibibyte - 50 * mebibyte);
  check_cause("host_memory", {"50 MiB is left", "tmpfs take 3.95 GiB", "fix: delete"});
}

TEST_CASE("a container's limit is shown only if the host has that much") {
  put_working_machine();
  set_host_memory(100 * gibibyte, 10 * gibibyte);
  fill_container(64 * gibibyte, 0);
  CHECK_HAS(ask_doctor().text, "container limit 64.00 GiB");
  fill_container(129 * gibibyte, 0);
  CHECK_FALSE(has(ask_doctor().text, "container limit"));
}

TEST_CASE("a UUID in CUDA_VISIBLE_DEVICES is blamed only if no GPU has it") {
  put_libraries({});
  set_variable("CUDA_VISIBLE_DEVICES", first_uuid);
  check_problem(
      {"no_device", {"kernel module is not loaded"}, {"modprobe"}, {"CUDA_VISIBLE_DEVICES"}});

  set_kernel_module(module_release);
  for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0"}) put_node(node);
  set_gpus({test_gpu{}});
  check_healthy();
  set_variable("CUDA_VISIBLE_DEVICES", second_uuid);
  check_problem({"no_device", {"leaves no device of the 1 installed"}, {"nvidia-smi -L"}});

  fail_init(CUDA_ERROR_NO_DEVICE);
  set_variable("CUDA_VISIBLE_DEVICES", "GPU-00010203");
  check_problem({"no_device", {"CUDA sees no device of the 1"}, {}, {"CUDA_VISIBLE_DEVICES"}});
  set_standin(setting::nvml_init_result, NVML_ERROR_UNKNOWN);
  check_problem({"no_device", {"Suspect: CUDA_VISIBLE_DEVICES"}});
}

TEST_CASE("MIG is healthy with an instance, and is the cause only with none") {
  put_working_machine();
  set_standin(setting::mig_mode, NVML_DEVICE_MIG_ENABLE);
  set_standin(setting::mig_instances, 2);
  check_healthy();
  fail_init(CUDA_ERROR_NO_DEVICE);
  set_variable("CUDA_VISIBLE_DEVICES", "MIG-1");
  check_problem({"no_device", {"Suspect: MIG"}, {"ask for an instance"}, {"-mig 0", "-cgi"}});
  set_variable("CUDA_VISIBLE_DEVICES", "MIG-5");
  check_problem({"no_device", {"leaves no device"}, {}, {"-mig 0", "-cgi"}});
  reset_standin(setting::mig_instances);
  enter_pod();
  check_problem({"no_device", {"has no instance"}, {"ask the cluster's administrator to create"}});
}

TEST_CASE("a status of start-up explains itself, from cuInit and from a later call") {
  put_working_machine();
  const std::pair<int, expected_problem> statuses[] = {
      {102, {"device_access", {"vGPU licence"}, {"nvidia-gridd"}}},
      {221, {"no_driver", {"PTX compiler"}, {"libnvidia-ptxjitcompiler.so.1"}}},
      {806, {"device_access", {"request to the MPS server"}, {"server.log"}}},
      {808, {"device_busy", {"as many clients"}, {"fewer processes"}}},
      {919, {"device_access", {"NVLink fabric"}, {"try again later"}}}};
  for (const auto& [status, expected] : statuses) {
    fail_init(status);
    check_problem(expected);
    check_cause(expected.cause, expected.text);
    reset_standin(setting::cuinit_result);
    CHECK_THROWS_WITH(cuload::check(static_cast<CUresult>(status)),
                      doctest::Contains(expected.text[0].c_str()));
  }
}

TEST_CASE("each status of the newest cuda.h is explained, unless a start cannot give it") {
  const std::string header = "nvidia-cuda-runtime/nvidia/cu13/include/cuda.h";
  const std::vector<int> errors = errors_in(read_file(join(fetched("cu135"), header)));
  REQUIRE(errors.size() > 100);
  put_working_machine();
  for (const int status : errors) {
    if (is_of_later_work(status)) continue;
    fail_init(status);
    const cuload::failure failure = cuload::try_survey(directories({at("machine")})).error();
    INFO(failure.message);
    CHECK(begins_with(failure.status_name, "CUDA_ERROR_"));
    for (const char* evasion : {"bug report", "reboot", "reinstall"}) {
      CHECK_FALSE(has(failure.diagnosis->fix, evasion));
    }
  }
}

TEST_CASE("a status that any call can give is diagnosed only if cuInit gives it too") {
  put_working_machine();
  cuload::load<cuload::driver>();
  for (const CUresult status :
       {CUDA_ERROR_OPERATING_SYSTEM, CUDA_ERROR_NOT_SUPPORTED, CUDA_ERROR_INVALID_DEVICE}) {
    CHECK_FALSE(has(cuload::try_check(status).error().message, "fix:"));
    fail_init(status);
    CHECK_HAS(cuload::try_check(status).error().message, "fix:");
  }
}

TEST_CASE("each runtime and scheduler is healthy with a GPU, and is told how to give one") {
  put_working_machine();
  const struct {
    const char* variable;
    const char* value;
    const char* fix;
  } places[] = {{"container", "docker", "--gpus all"},
                {"container", "podman", "--device nvidia.com/gpu=all"},
                {"container", "lxc", "give the container a GPU"},
                {"APPTAINER_CONTAINER", "a.sif", "--nv"},
                {"KUBERNETES_SERVICE_HOST", "cluster", "nvidia.com/gpu: 1"},
                {"COLAB_RELEASE_TAG", "1", "notebook's settings"},
                {"SLURM_JOB_ID", "42", "--gpus=1"},
                {"PBS_JOBID", "42", "ngpus=1"},
                {"LSB_JOBID", "42", "-gpu num=1"}};
  // In a child, since a driver that has been loaded cannot be taken away.
  CHECK(true_in_child([&] {
    return std::all_of(std::begin(places), std::end(places), [](const auto& place) {
      set_variable(place.variable, place.value);
      const bool is_healthy = ask_doctor().problems.empty();
      unset_variable(place.variable);
      return is_healthy;
    });
  }));
  remove_driver();
  for (const char* node : {"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia0"}) remove_path(node);
  for (const auto& place : places) {
    set_variable(place.variable, place.value);
    check_problem({"no_driver", {}, {place.fix}, {"install NVIDIA", "sudo"}});
    unset_variable(place.variable);
  }
}

TEST_CASE("Apptainer shows the devices without --nv, and is still told to use it") {
  put_working_machine();
  remove_driver();
  set_variable("APPTAINER_CONTAINER", "a.sif");
  check_problem({"no_driver", {}, {"--nv"}, {"toolkit"}});
}

TEST_CASE("a container with a driver and no GPU is told to get one, unless none is needed") {
  put_libraries({});
  set_kernel_module(module_release);
  enter_docker();
  check_problem({"no_device", {}, {"--gpus all"}, {"modprobe"}});
  cuload::detail::doctor_settings options;
  options.needs_gpu = false;
  CHECK(ask_doctor(options).problems.empty());
}

TEST_CASE("a container with the nodes but no compute capability is told to add it") {
  put_working_machine();
  remove_driver();
  enter_docker();
  set_variable("NVIDIA_DRIVER_CAPABILITIES", "utility");
  check_problem({"no_driver", {}, {"NVIDIA_DRIVER_CAPABILITIES=compute,utility"}});
}

TEST_CASE("signs that a healthy machine may have are no problem while CUDA starts") {
  put_working_machine();
  enter_gvisor();
  allow_hmm();
  put_in_sys("power/suspend_stats/success", "3\n");
  put_pci_gpu("nvidia");
  put_node("/dev/nvidia-caps/nvidia-cap1", 0400);
  set_standin(setting::uncorrected_errors, 2);
  set_standin(setting::recovery_action, NVML_GPU_RECOVERY_ACTION_GPU_RESET);
  check_healthy();
  check_cause("unknown", {"suspect        GPU 0, for which the driver asks for a reset",
                          "runs in        gVisor"});
}

TEST_CASE("the doctor lists its suspects, the likeliest first, each with a fix") {
  put_working_machine();
  allow_hmm();
  set_standin(setting::uncorrected_errors, 2);
  fail_init(CUDA_ERROR_NOT_INITIALIZED);
  const std::string summary = ask_doctor().summary;
  check_has_all(summary, {"Suspect: GPU 0, whose count", "Or else: HMM",
                          "fix: run the program again", "uvm_disable_hmm=1"});
}

TEST_CASE("a GPU that the kernel module was told to exclude is a suspect") {
  put_working_machine({});
  write_file("/proc/driver/nvidia/params", "RmMsg: \"\"\nExcludedGpus: \"GPU-12\"\n");
  check_problem({"no_device", {"NVreg_ExcludedGpus, which names GPU-12"}, {"modprobe.d"}});
  // The module refuses to open such a GPU, with the errno of a device cgroup.
  block_nodes({"/dev/nvidia0"});
  check_problem({"device_access", {"NVreg_ExcludedGpus names GPU-12"}, {"modprobe.d"}, {"cgroup"}});
}
