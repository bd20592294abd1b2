// A mount namespace gives each test a machine with no CUDA, which it can then furnish.
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace {

void cover(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    mount("none", path.c_str(), "tmpfs", 0, "mode=755");
  if (std::filesystem::is_regular_file(path, ignored))
    mount(write_file(at("nothing"), "").c_str(), path.c_str(), nullptr, MS_BIND, nullptr);
}

}  // namespace

void enter_private_machine() {
  const std::string user = "0 " + std::to_string(getuid()) + " 1";
  const std::string group = "0 " + std::to_string(getgid()) + " 1";
  if (unshare(CLONE_NEWNS) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << user;
    std::ofstream("/proc/self/gid_map") << group;
  }
  if (mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) return;
  for (const char* path : {"/etc/ld.so.cache", "/opt/cuda", "/proc/driver", "/sys/module",
                           "/run/opengl-driver", "/usr/lib/wsl"})
    cover(path);
  for (const char* directory :
       {"/usr/local", "/usr/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu"}) {
    for (const std::string& path : files_in(directory)) {
      for (const char* start : {"cuda", "libcuda", "libcublas", "libcudnn", "libcusolver",
                                "libcusparse", "libnv", "libnccl"}) {
        if (name_of(path).rfind(start, 0) == 0) cover(path);
      }
    }
  }
  // Run as root, a real driver makes its nodes in /dev.
  for (const std::string node : {"null", "zero", "urandom"})
    mount(("/dev/" + node).c_str(), write_file(at("dev/" + node), "").c_str(), nullptr, MS_BIND,
          nullptr);
  std::filesystem::create_directory(at("dev/pts"));
  mount("devpts", at("dev/pts").c_str(), "devpts", 0, "newinstance,ptmxmode=666");
  link("pts/ptmx", at("dev/ptmx"));
  if (mount(at("dev").c_str(), "/dev", nullptr, MS_BIND | MS_REC, nullptr) == 0)
    set_variable("CULOAD_TEST_PRIVATE", "1");
  for (const std::string node : {"null", "zero", "urandom", "pts"})
    umount2(at("dev/" + node).c_str(), MNT_DETACH);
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

void drop_privileges() {
  if (getuid() == 0 && (setgroups(0, nullptr) != 0 || setgid(65534) != 0 || setuid(65534) != 0)) {
    skip("it needs a user other than root, and this namespace has none");
  }
}

void restart_with_loader_path(const std::string& loader_path) {
  if (std::getenv("CULOAD_TEST_RESTARTED")) return;
  if (emulated) skip("an emulated program cannot start itself again");
  set_variable("CULOAD_TEST_RESTARTED", "1");
  set_variable("LD_LIBRARY_PATH", loader_path);
  std::string line = read_file("/proc/self/cmdline");
  std::vector<char*> words;
  for (std::size_t start = 0; start < line.size(); start = line.find('\0', start) + 1)
    words.push_back(&line[start]);
  words.push_back(nullptr);
  REQUIRE(execv("/proc/self/exe", words.data()) == 0);
}

int in_child(const std::function<int()>& work) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(work());
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
