// What Linux reports of the driver's kernel module, its device nodes, and the host's memory.
#pragma once
#ifndef _WIN32

#include <sys/resource.h>

#include "posix_process.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline version kernel_module_version() {
  const version from_sys = leading_version(read_text("/sys/module/nvidia/version", one_value));
  if (from_sys.known()) return from_sys;
  // "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  575.57.08  Release Build ..."
  constexpr std::size_t one_line = 256;
  const std::string banner = read_text("/proc/driver/nvidia/version", one_line);
  for (const string_view word : split(text_before(banner, '\n'), " \t")) {
    const version parsed = version::parse(word);
    const bool has_minor = parsed[1] >= 0;
    if (has_minor) return parsed;
  }
  return {};
}

/// Whether an entry of /dev is a GPU's node: nvidia0 and so on, or that of WSL or Tegra.
inline bool is_gpu_node(string_view name) {
  if (has_word("dxg nvmap nvhost-ctrl-gpu", name)) return true;
  const string_view number = after(name, "nvidia");
  return starts_with(name, "nvidia") && !number.empty() && only(number, digits);
}

/// A group's name in the text of /etc/group, or else its number.
inline std::string group_name(string_view group_file, gid_t group) {
  const std::string number = cat({group});
  std::string name = number;
  for (const string_view line : lines(group_file)) {
    // name:password:number:members
    const string_view from_number = after(after(line, ":"), ":");
    if (leading(from_number, digits) == number) name = text_before(line, ':');
  }
  return name;
}

inline device_node examine_node(const std::string& path, string_view group_file) {
  struct stat status = {};
  device_node node;
  node.path = path;
  node.exists = ::stat(path.c_str(), &status) == 0;
  node.usable = ::faccessat(AT_FDCWD, path.c_str(), R_OK | W_OK, AT_EACCESS) == 0;
  node.group = group_name(group_file, status.st_gid);
  return node;
}

/// The nodes that every CUDA process opens, and each GPU's.
inline std::vector<device_node> device_nodes() {
  strings paths = {"/dev/nvidiactl", "/dev/nvidia-uvm"};
  std::string names;
  list("/dev", names);
  for (const string_view name : split(names, {"\0", 1})) {
    if (is_gpu_node(name)) paths.push_back(join("/dev", name));
  }
  const std::string group_file = read_text("/etc/group");  // getgrgid would load NSS modules
  std::vector<device_node> nodes;
  for (const std::string& path : paths) nodes.push_back(examine_node(path, group_file));
  return nodes;
}

/// Where one version of control groups keeps its figures for memory.
struct cgroup_layout {
  string_view marker;  // precedes this process's group in /proc/self/cgroup
  string_view root;
  string_view limit_file;
  string_view usage_file;
  string_view cache_key;  // in memory.stat: file data that the kernel can drop
};

inline constexpr cgroup_layout cgroup_layouts[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "\nfile "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "\ntotal_cache "},
};

/// Records the limit of the group at `directory`, if it is the tightest so far.
inline void read_cgroup(const cgroup_layout& layout, string_view directory, host_memory& memory) {
  constexpr std::uint64_t unlimited = 1ULL << 60U;  // version 1 writes a huge number for none
  const auto number_in = [&](string_view name) {
    return leading_number(read_text(join(directory, name), one_value));
  };
  const std::uint64_t limit = number_in(layout.limit_file);
  if (limit == 0 || limit >= memory.container_limit.value_or(unlimited)) return;
  const std::uint64_t used = number_in(layout.usage_file);
  const std::string statistics = read_text(join(directory, "memory.stat"));
  const std::uint64_t cached = leading_number(after(statistics, layout.cache_key));
  memory.container_limit = limit;
  memory.container_used = used - (std::min)(used, cached);
}

/// The tightest memory limit among this process's control group and its ancestors.
inline void read_container_memory(host_memory& memory) {
  const std::string memberships = read_text("/proc/self/cgroup");
  for (const cgroup_layout& layout : cgroup_layouts) {
    const string_view group = text_before(after(memberships, layout.marker), '\n');
    const std::string path = join(layout.root, group);
    for (string_view next = path; starts_with(next, layout.root); next = parent(next)) {
      read_cgroup(layout, next, memory);
    }
  }
}

/// The bytes that a line such as "MemTotal:  1024 kB" stands for.
inline std::optional<std::uint64_t> proc_size(string_view text, string_view key) {
  if (!contains(text, key)) return std::nullopt;
  return leading_number(after(text, key)) * 1024;
}

inline host_memory read_host_memory() {
  host_memory memory;
  const std::string meminfo = read_text("/proc/meminfo");
  memory.available = proc_size(meminfo, "MemAvailable:");
  memory.total = proc_size(meminfo, "MemTotal:");
  memory.address_space_used = proc_size(read_text("/proc/self/status"), "VmSize:");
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
