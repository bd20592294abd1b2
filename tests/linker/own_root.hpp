// A root directory in which the real ld.so and ldconfig work on one generated install after
// another.
#pragma once

#include <fcntl.h>
#include <grp.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include <cuload/detail/base/text.hpp>
#include <sstream>

#include "../support/support.hpp"
#include "elf_install.hpp"

namespace generated {

inline constexpr gid_t other_group = nobody - 1;

inline loader_facts ask_the_real_loader() {
  loader_facts facts;
  facts.interpreter = "/lib64/ld-linux-x86-64.so.2";
  const outcome listed = run(facts.interpreter, {"--list-diagnostics"});
  if (listed.status != 0) skip("it needs ld.so --list-diagnostics, of glibc 2.33 on x86-64");
  std::istringstream lines(listed.text);
  for (std::string line; std::getline(lines, line);) {
    const std::string value(cuload::detail::trim(cuload::detail::after(line, "="), "\""));
    if (begins_with(line, "dl_dst_lib=")) facts.lib = value;
    if (begins_with(line, "dl_platform=")) facts.platform = value;
    if (begins_with(line, "path.system_dirs[")) {
      facts.default_directories.push_back(value.substr(0, value.size() - 1));
    }
  }
  return facts;
}

/// A root directory in memory with only ld.so, ldconfig and /proc, which anyone may write to.
inline std::string make_root(const loader_facts& loader) {
  std::string root = at("root");
  fs::create_directory(root);
  replace_directory(root);
  const std::string ldconfig =
      fs::exists("/sbin/ldconfig.real") ? "/sbin/ldconfig.real" : "/sbin/ldconfig";
  chmod(write_file(root + "/ldconfig", read_file(ldconfig)).c_str(), 0755);
  chmod(write_file(root + loader.interpreter, read_file(loader.interpreter)).c_str(), 0755);
  fs::create_directory(root + "/proc");
  REQUIRE(mount("/proc", (root + "/proc").c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0);
  chmod(root.c_str(), 0777);
  chmod(parent(root + loader.interpreter).c_str(), 0777);
  return root;
}

/// As an ordinary user, so that permissions count. The second group is for set-gid programs.
inline bool enter_root(const std::string& root) {
  return chroot(root.c_str()) == 0 && chdir("/") == 0 && setgroups(1, &other_group) == 0 &&
         setgid(nobody) == 0 && setuid(nobody) == 0;
}

inline void remove_install(const loader_facts& loader) {
  fs::current_path("/");
  for (const char* directory : {"/w", "/etc", "/lib", "/usr"}) fs::remove_all(directory);
  for (const std::string& path : files_in(parent(loader.interpreter))) {
    if (path != loader.interpreter) fs::remove_all(path);
  }
}

/// Runs `child`, which must not return, and gives all that it prints.
inline outcome output_of_child(const std::function<void()>& child) {
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0) std::abort();
  const pid_t pid = fork();
  if (pid == 0) {
    alarm(30);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    child();
    std::abort();
  }
  close(ends[1]);
  outcome result = {0, ""};
  char buffer[4096];
  for (ssize_t size = 0; (size = read(ends[0], buffer, sizeof buffer)) > 0;) {
    result.text.append(buffer, static_cast<std::size_t>(size));
  }
  close(ends[0]);
  waitpid(pid, &result.status, 0);
  return result;
}

inline outcome execute(const std::vector<const char*>& arguments,
                       const std::vector<const char*>& variables) {
  return output_of_child([&] {
    execve(arguments[0], const_cast<char**>(arguments.data()),
           const_cast<char**>(variables.data()));
  });
}

inline install create_install(unsigned seed, const loader_facts& loader, contents kind) {
  remove_install(loader);
  install made = generator(seed, loader, kind).generate();
  if (!made.cache_format.empty()) {
    execute({"/ldconfig", "-X", "-i", "-c", made.cache_format.c_str(), nullptr}, {nullptr});
  }
  for (const std::string& path : made.removed_after_ldconfig) {
    fs::remove(path);
    made.description += "removed after ldconfig: " + path + '\n';
  }
  if (made.is_set_gid) {
    if (chown(made.program.c_str(), nobody, other_group) != 0) std::abort();
    chmod(made.program.c_str(), S_ISGID | 0755);
  }
  return made;
}

/// The files of the install in a listing of /proc/self/maps.
inline std::set<std::string> files_in_maps(const std::string& maps) {
  std::set<std::string> files;
  std::istringstream lines(maps);
  for (std::string line; std::getline(lines, line);) {
    if (begins_with(line, "ERROR") || !has(line, " /")) continue;
    const std::string path = line.substr(line.find(" /") + 1);
    if (fs::exists(path) && !has(path, "ld-linux")) files.insert(path);
  }
  return files;
}

/// Runs `compare_some` on batches of seeds, each in a child that has a time limit of its own.
inline void for_each_batch(
    unsigned installs,
    const std::function<bool(unsigned, unsigned, const loader_facts&)>& compare_some,
    const std::function<void(const std::string&)>& furnish_root = {}) {
  need_private_machine();
  need_unprivileged_user();
  const loader_facts loader = ask_the_real_loader();
  const std::string root = make_root(loader);
  if (furnish_root) furnish_root(root);
  constexpr unsigned batch = 500;
  for (unsigned first = 0; first < installs; first += batch) {
    CHECK(true_in_child([&] {
      alarm(240);  // the usual limit is too short on a busy machine
      return enter_root(root) && compare_some(first, first + batch, loader);
    }));
  }
  umount2(root.c_str(), MNT_DETACH);
}

}  // namespace generated
