// What Linux reports of the host's memory.
#pragma once
#ifndef _WIN32

#include <cuload/detail/os/posix/mapping.hpp>
#include <cuload/detail/os/posix/process.hpp>

#include "types.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// Where one version of control groups keeps its figures for memory.
struct cgroup_layout {
  string_view marker;  // precedes this process's group in /proc/self/cgroup
  string_view root;
  string_view limit_file;
  string_view usage_file;
  string_view cache_key;  // in memory.stat: all file data
  string_view tmpfs_key;  // the part of it that has no disk behind it, and cannot be dropped
};

inline constexpr cgroup_layout cgroup_layouts[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "memory.current", "\nfile ", "\nshmem "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "\ntotal_cache ", "\ntotal_shmem "},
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
  const string statistics = read_text(join(directory, "memory.stat"));
  const std::uint64_t cached = leading_number(after(statistics, layout.cache_key));
  const std::uint64_t tmpfs = leading_number(after(statistics, layout.tmpfs_key));
  const std::uint64_t reclaimable = cached - (std::min)(cached, tmpfs);
  memory.container_limit = limit;
  memory.container_used = used - (std::min)(used, reclaimable);
  memory.container_tmpfs = tmpfs;
}

/// The tightest memory limit among this process's control group and its ancestors.
inline void read_container_memory(host_memory& memory) {
  const string memberships = read_text("/proc/self/cgroup");
  for (const cgroup_layout& layout : cgroup_layouts) {
    const string_view group = text_before(after(memberships, layout.marker), '\n');
    const string path = join(layout.root, group);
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
  const string meminfo = read_text("/proc/meminfo");
  memory.available = proc_size(meminfo, "MemAvailable:");
  memory.total = proc_size(meminfo, "MemTotal:");
  memory.unused = proc_size(meminfo, "MemFree:");
  if (const std::optional<std::uint64_t> cached = proc_size(meminfo, "\nCached:")) {
    memory.page_cache = *cached - (std::min)(*cached, proc_size(meminfo, "\nShmem:").value_or(0));
  }
  memory.address_space_used = proc_size(read_text("/proc/self/status"), "VmSize:");
  if (const std::uint64_t limit = address_space_limit()) memory.address_space_limit = limit;
  read_container_memory(memory);
  return memory;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
