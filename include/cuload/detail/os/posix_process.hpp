#pragma once
#ifndef _WIN32

#include <sys/resource.h>
#include <sys/syscall.h>

#include "posix_loader.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// Whether the process is set-uid, set-gid or has file capabilities.
inline bool is_privileged() { return ::getauxval(AT_SECURE) != 0; }

/// A privileged process has no environment, as far as cuload goes.
inline std::optional<std::string> variable(const std::string& name) {
  const char* value = is_privileged() ? nullptr : std::getenv(name.c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

inline strings variable_names(string_view prefix) {
  strings names;
  for (char** entry = ::environ; entry && *entry; ++entry) {
    const string_view text = *entry;
    if (starts_with(text, prefix)) names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

inline std::uint32_t process_id() { return static_cast<std::uint32_t>(::getpid()); }

inline std::string process_name(std::uint32_t pid) {
  return std::string(trim(read_text(cat({"/proc/", pid, "/comm"}), 64)));
}

/// If this is the main thread, has `Callback` run when it calls exit, ahead of every static
/// destructor and atexit function: the thread's own objects go first.
template <void (*Callback)()>
void before_exit() {
  struct sentinel {
    ~sentinel() { Callback(); }
  };
  static thread_local bool asked = false;
  if (!std::exchange(asked, true) && ::syscall(SYS_gettid) == ::getpid()) {
    static thread_local const sentinel watch;
  }
}

inline bool has_address_sanitizer() { return find_symbol(RTLD_DEFAULT, "__asan_init") != nullptr; }

inline version kernel_module_version() {
  const version short_form = leading_version(read_text("/sys/module/nvidia/version", 64));
  if (short_form.known()) return short_form;
  // "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  575.57.08  Release Build ..."
  const std::string text = read_text("/proc/driver/nvidia/version", 256);
  for (const string_view word : split(string_view(text).substr(0, text.find('\n')), " \t")) {
    if (version::parse(word)[1] >= 0) return version::parse(word);
  }
  return {};
}

/// The nodes that every CUDA process opens, and each GPU's.
inline std::vector<device_node> device_nodes() {
  strings paths = {"/dev/nvidiactl", "/dev/nvidia-uvm"};
  std::string names;
  list("/dev", names);
  for (const string_view name : split(names, {"\0", 1})) {
    const bool gpu = starts_with(name, "nvidia") && name.size() > 6 && only(name.substr(6), digits);
    if (gpu || has_word("dxg nvmap nvhost-ctrl-gpu", name)) paths.push_back(join("/dev", name));
  }
  const std::string groups = read_text("/etc/group");  // getgrgid would load NSS modules
  std::vector<device_node> nodes;
  for (const std::string& path : paths) {
    struct stat status = {};
    device_node node = {path, ::stat(path.c_str(), &status) == 0, false, cat({status.st_gid})};
    node.usable = ::faccessat(AT_FDCWD, path.c_str(), R_OK | W_OK, AT_EACCESS) == 0;
    for (const string_view line : lines(groups)) {
      const string_view rest = after(after(line, ":"), ":");
      if (leading(rest, digits) == cat({status.st_gid}))
        node.group = line.substr(0, line.find(':'));
    }
    nodes.push_back(node);
  }
  return nodes;
}

/// The tightest memory limit among this process's control group and its ancestors.
inline void read_container_memory(host_memory& memory) {
  constexpr struct {
    string_view marker, root, limit, used, cached;
  } layouts[] = {{"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "\nfile "},
                 {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                  "memory.usage_in_bytes", "\ntotal_cache "}};
  const std::string groups = read_text("/proc/self/cgroup");
  for (const auto& layout : layouts) {
    const string_view rest = after(groups, layout.marker);
    std::string folder = join(layout.root, rest.substr(0, rest.find('\n')));
    for (; starts_with(folder, layout.root); folder = std::string(parent(folder))) {
      const std::uint64_t limit = leading_number(read_text(join(folder, layout.limit), 64));
      if (limit == 0 || limit >= memory.container_limit.value_or(1ULL << 60U)) continue;
      const std::uint64_t used = leading_number(read_text(join(folder, layout.used), 64));
      const std::uint64_t cached =
          leading_number(after(read_text(join(folder, "memory.stat")), layout.cached));
      memory.container_limit = limit;
      memory.container_used = used - (std::min)(used, cached);
    }
  }
}

inline host_memory read_host_memory() {
  host_memory memory;
  const auto kibibytes = [](string_view text, string_view key) -> std::optional<std::uint64_t> {
    if (!contains(text, key)) return std::nullopt;
    return leading_number(after(text, key)) * 1024;
  };
  const std::string system = read_text("/proc/meminfo");
  memory.available = kibibytes(system, "MemAvailable:");
  memory.total = kibibytes(system, "MemTotal:");
  memory.address_space_used = kibibytes(read_text("/proc/self/status"), "VmSize:");
  rlimit limit = {};
  if (::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    memory.address_space_limit = limit.rlim_cur;
  }
  read_container_memory(memory);
  return memory;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
