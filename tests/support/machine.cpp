// A mount namespace gives each test a machine with no CUDA, on which it installs what it needs.
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace {

/// Without root, this takes a user namespace too.
bool enter_mount_namespace() {
  const std::string uid_map = "0 " + std::to_string(getuid()) + " 1";
  const std::string gid_map = "0 " + std::to_string(getgid()) + " 1";
  if (unshare(CLONE_NEWNS) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << uid_map;
    std::ofstream("/proc/self/gid_map") << gid_map;
  }
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

/// Mounts an empty directory or file over `path`, if it exists.
void hide(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    mount("none", path.c_str(), "tmpfs", 0, "mode=755");
  }
  if (std::filesystem::is_regular_file(path, ignored)) {
    mount(write_file(at("nothing"), "").c_str(), path.c_str(), nullptr, MS_BIND, nullptr);
  }
}

void hide_installed_cuda() {
  for (const char* path : {"/etc/ld.so.cache", "/opt/cuda", "/opt/nvidia", "/proc/driver",
                           "/sys/module", "/run/opengl-driver", "/usr/lib/wsl", "/usr/lib64-nvidia",
                           "/usr/local/nvidia", "/run/nvidia", "/.singularity.d/libs",
                           "/var/lib/nvidia", "/home/kubernetes", "/tmp/nvidia-mps"}) {
    hide(path);
  }
  for (const char* directory :
       {"/usr/local", "/usr/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu"}) {
    for (const std::string& path : files_in(directory)) {
      for (const char* prefix : {"cuda", "libcuda", "libcublas", "libcudnn", "libcusolver",
                                 "libcusparse", "libnv", "libnccl"}) {
        if (begins_with(name_of(path), prefix)) hide(path);
      }
    }
  }
}

/// Hides the container, the sandbox and the hardware that the tests run on.
void hide_surroundings() {
  // A mount cannot remove a marker, but a device is not one.
  for (const char* marker : {"/.dockerenv", "/run/.containerenv"}) {
    mount("/dev/null", marker, nullptr, MS_BIND, nullptr);
  }
  for (const char* path :
       {"/proc/version", "/proc/devices", "/sys/bus/pci", "/sys/firmware", "/sys/power"}) {
    hide(path);
  }
}

/// Mounts a minimal /dev. A real driver that runs as root would create its nodes in the host's.
bool replace_dev() {
  // On a file system of its own, since a mount point could not be removed with the test's files.
  std::filesystem::create_directory(at("dev"));
  mount("none", at("dev").c_str(), "tmpfs", 0, "mode=755");
  for (const std::string node : {"null", "zero", "urandom"}) {
    const std::string mount_point = write_file(at("dev/" + node), "");
    mount(("/dev/" + node).c_str(), mount_point.c_str(), nullptr, MS_BIND, nullptr);
  }
  std::filesystem::create_directory(at("dev/pts"));
  mount("devpts", at("dev/pts").c_str(), "devpts", 0, "newinstance,ptmxmode=666");
  link("pts/ptmx", at("dev/ptmx"));
  const bool replaced = mount(at("dev").c_str(), "/dev", nullptr, MS_BIND | MS_REC, nullptr) == 0;
  umount2(at("dev").c_str(), MNT_DETACH);
  return replaced;
}

bool become_nobody() {
  return setgroups(0, nullptr) == 0 && setgid(nobody) == 0 && setuid(nobody) == 0;
}

/// The exit status of `work` in a forked child, or 128 plus the signal that ended it.
int exit_status_in_child(const std::function<bool()>& work) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child == 0) {
    constexpr unsigned timeout_seconds = 60;
    alarm(timeout_seconds);
    _exit(work() ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  REQUIRE(child > 0);
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

void enter_private_machine() {
  if (!enter_mount_namespace()) return;
  hide_installed_cuda();
  hide_surroundings();
  if (replace_dev()) set_variable("CULOAD_TEST_PRIVATE", "1");
}

void need_private_machine() {
  if (!std::getenv("CULOAD_TEST_PRIVATE"))
    skip("it needs a mount namespace, to hide this machine's own CUDA");
}

void replace_directory(const std::string& directory) {
  need_private_machine();
  REQUIRE(mount("none", directory.c_str(), "tmpfs", 0, "mode=755") == 0);
}

void set_kernel_module(const std::string& version) {
  replace_directory("/proc/driver");
  write_file("/proc/driver/nvidia/version",
             "NVRM version: NVIDIA UNIX x86_64 Kernel Module  " + version + "  Sat May 24 2025\n");
}

void need_unprivileged_user() {
  if (getuid() == 0 && exit_status_in_child(become_nobody) != 0) {
    skip("it needs a user other than root, and this namespace has none");
  }
}

void drop_privileges() {
  if (getuid() == 0 && !become_nobody()) std::abort();
}

void restart_with_loader_path(const std::string& loader_path) {
  if (std::getenv("CULOAD_TEST_RESTARTED")) return;
  if (emulated) skip("an emulated program cannot start itself again");
  set_variable("CULOAD_TEST_RESTARTED", "1");
  set_variable("LD_LIBRARY_PATH", loader_path);
  std::string command_line = read_file("/proc/self/cmdline");
  std::vector<char*> arguments;
  std::size_t start = 0;
  while (start < command_line.size()) {
    arguments.push_back(&command_line[start]);
    start = command_line.find('\0', start) + 1;
  }
  arguments.push_back(nullptr);
  REQUIRE(execv("/proc/self/exe", arguments.data()) == 0);
}

bool true_in_child(const std::function<bool()>& work) {
  const int status = exit_status_in_child(work);
  if (status != 0) MESSAGE("the child's exit status is ", status);
  return status == 0;
}
