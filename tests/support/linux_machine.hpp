// Builds the Linux machine that a diagnosis looks at: its nodes, its kernel's files, its container.
// All of it lies in the test's private mount namespace.
#pragma once

#include <fcntl.h>
#include <linux/fs.h>
#include <nvml.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <iostream>

#include "diagnosis.hpp"
#include "doctor/machine/settings.hpp"

inline constexpr const char* module_release = "580.65.06";
inline constexpr const char* first_uuid = "GPU-00010203-0405-0607-0809-0a0b0c0d0e00";
inline constexpr const char* second_uuid = "GPU-00010203-0405-0607-0809-0a0b0c0d0e01";

inline void put_node(const std::string& path, mode_t mode = 0666) {
  REQUIRE(chmod(write_file(path, "").c_str(), mode) == 0);
}

/// A node that only root and one group may use.
inline void put_group_node(const std::string& path, gid_t group, mode_t mode = 0660) {
  need_unprivileged_user();
  put_node(path, mode);
  if (chown(path.c_str(), 0, group) != 0) skip("it needs a group other than root");
}

/// Makes the nodes give EPERM at mode 666, as a device cgroup does. An immutable file does the
/// same, and on a file system of its own it ends with the test.
inline void block_nodes(const strings& paths) {
  replace_directory("/run");
  for (const std::string& path : paths) {
    put_node("/run" + path);
    const int descriptor = open(("/run" + path).c_str(), O_RDONLY);
    int flags = FS_IMMUTABLE_FL;
    const bool is_immutable = ioctl(descriptor, FS_IOC_SETFLAGS, &flags) == 0;
    close(descriptor);
    if (!is_immutable) skip("it needs root and Linux 6, to make a file of a tmpfs immutable");
    link("/run" + path, path);
  }
}

/// Gives a file of /proc other contents.
inline void replace_file(const std::string& path, const std::string& text) {
  need_private_machine();
  umount2(path.c_str(), MNT_DETACH);
  const std::string source = write_file(at("replaced" + path), text);
  REQUIRE(mount(source.c_str(), path.c_str(), nullptr, MS_BIND, nullptr) == 0);
}

/// Writes a file below /sys, which is empty but for such files from the first call on.
inline void put_in_sys(const std::string& relative, const std::string& text) {
  if (read_file("/sys/replaced").empty()) replace_directory("/sys");
  write_file("/sys/replaced", "1");
  write_file("/sys/" + relative, text);
}

/// One of NVIDIA's GPUs on the bus, and the kernel's driver that has it.
inline void put_pci_gpu(const std::string& driver = "") {
  const std::string device = "bus/pci/devices/0000:01:00.0/";
  put_in_sys(device + "vendor", "0x10de\n");
  put_in_sys(device + "class", "0x030200\n");
  if (!driver.empty()) link("../../drivers/" + driver, "/sys/" + device + "driver");
}

/// Gives that GPU a PCI device id, such as "0x2b85".
inline void set_pci_model(const std::string& model) {
  put_in_sys("bus/pci/devices/0000:01:00.0/device", model + '\n');
}

/// A copy of the stand-in driver, with its release in its file's name. Returns the directory.
inline std::string put_driver(const std::string& directory, const std::string& release) {
  write_file(join(directory, "libcuda.so." + release), read_file(standin("driver")));
  link("libcuda.so." + release, join(directory, "libcuda.so.1"));
  return directory;
}

/// The libraries alone: no kernel module and no nodes.
inline void put_libraries(const std::vector<test_gpu>& gpus) {
  need_private_machine();
  put_machine(gpus);
}

/// A machine that works: the libraries, the kernel module and the nodes.
inline void put_working_machine(const std::vector<test_gpu>& gpus = {test_gpu{}}) {
  put_libraries(gpus);
  set_kernel_module(module_release);
  put_node("/dev/nvidiactl");
  put_node("/dev/nvidia-uvm");
  for (std::size_t i = 0; i < gpus.size(); ++i) put_node("/dev/nvidia" + std::to_string(i));
}

inline void remove_driver() { remove_path(at("machine/libcuda.so.1")); }
inline void fail_init(int status) { set_standin(setting::cuinit_result, status); }

inline void enter_docker() { set_variable("container", "docker"); }
inline void enter_pod() { set_variable("KUBERNETES_SERVICE_HOST", "cluster"); }
inline void enter_slurm_job() { set_variable("SLURM_JOB_ID", "42"); }

inline void enter_podman() {
  replace_directory("/run");
  write_file("/run/.containerenv", "");
}

inline void enter_gvisor() {
  replace_file("/proc/version", "Linux version 4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016\n");
}

/// The file that an MPS daemon listens on, owned by this user.
inline std::string put_mps_pipe() {
  set_variable("CUDA_MPS_PIPE_DIRECTORY", at("mps"));
  return write_file(at("mps/control"), "");
}

inline void put_mps_pipe_of(uid_t user) {
  if (chown(put_mps_pipe().c_str(), user, user) != 0) skip("it needs a user other than root");
}

inline cuload::doctor_report ask_doctor(const cuload::detail::doctor_settings& options = {}) {
  return cuload::detail::run_doctor(directories({at("machine")}), {}, options).value();
}

/// Checks that the doctor finds nothing, and that a library with no handle starts.
inline void check_healthy() {
  const cuload::doctor_report report = ask_doctor();
  CHECK_MESSAGE(report.problems.empty(), report.summary);
  const auto loaded = load_from(directories({at("machine")}), request{}.need("nvjitlink"));
  const auto started = cuload::try_start(loaded.get("nvjitlink"));
  CHECK_MESSAGE(started.has_value(), (started ? "" : started.error().message));
}

struct expected_problem {
  std::string cause;
  strings text = {};    ///< Parts of the evidence.
  strings fix = {};     ///< Parts of the first fix.
  strings absent = {};  ///< What neither the evidence nor any fix may say.
};

/// What the doctor's first problem has wrong; empty if nothing. No test expects advice to reboot,
/// to reinstall or to open a node to all, unless it says so.
inline std::string mistakes_of_doctor(const expected_problem& expected,
                                      const cuload::detail::doctor_settings& options = {}) {
  const cuload::doctor_report report = ask_doctor(options);
  if (report.problems.empty()) return "no problem was found";
  const cuload::doctor_report::problem& first = report.problems.front();
  std::string mistakes;
  if (first.cause != expected.cause) mistakes += "the cause is not " + expected.cause + '\n';
  for (const std::string& part : expected.text) {
    if (!has(first.text, part)) mistakes += "the evidence lacks: " + part + '\n';
  }
  std::string expected_fix;
  for (const std::string& part : expected.fix) {
    if (!has(first.fix, part)) mistakes += "the fix lacks: " + part + '\n';
    expected_fix += part;
  }
  strings absent = expected.absent;
  for (const char* drastic : {"reboot", "reinstall", "chmod", "-c DEFAULT"}) {
    if (!has(expected_fix, drastic)) absent.emplace_back(drastic);
  }
  std::string all = first.text + '\n' + first.fix;
  for (const std::string& other : first.other_fixes) all += '\n' + other;
  for (const std::string& part : absent) {
    if (has(all, part)) mistakes += "it should not say: " + part + '\n';
  }
  MESSAGE(report.summary);
  return mistakes;
}

inline void check_problem(const expected_problem& expected,
                          const cuload::detail::doctor_settings& options = {}) {
  CHECK(mistakes_of_doctor(expected, options) == std::string());
}

/// The same for a user who is not root.
inline void check_problem_as_user(const expected_problem& expected) {
  need_unprivileged_user();
  CHECK(true_in_child([&] {
    drop_privileges();
    const std::string mistakes = mistakes_of_doctor(expected);
    MESSAGE(mistakes);
    std::cout.flush();
    return mistakes.empty();
  }));
}
