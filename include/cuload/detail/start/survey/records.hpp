// The private forms of the types in <cuload/machine.hpp>, whose members they share.
#pragma once

#include <optional>

#include <cuload/detail/load/public_records.hpp>
#include <cuload/machine.hpp>

CULOAD_BEGIN_DETAIL

struct found_driver {
  string path;
  cuload::version version;
  cuload::version cuda;
  cuload::version kernel_module;
};

struct process_use {
  std::uint32_t pid = 0;
  string name;
  std::optional<std::uint64_t> bytes;
  bool is_self = false;
  bool is_of_this_user = false;  // false where that is not known
};

struct gpu_memory {
  std::optional<std::uint64_t> free;
  std::optional<std::uint64_t> total;
  bool shared_with_host = false;
  span<process_use> processes;
};

struct found_device {
  int index = 0;
  string name;
  cuload::version capability;
  string uuid;
  gpu_memory memory;
};

struct hook_figure {
  string label;
  std::uint64_t bytes = 0;
};

struct memory_report : gpu_memory {
  std::optional<std::uint64_t> host_available;
  std::optional<std::uint64_t> host_total;
  std::optional<std::uint64_t> address_space_limit;
  std::optional<std::uint64_t> container_limit;
  std::size_t live_handles = 0;
  span<hook_figure> framework;
};

inline void fill(driver_info& out, const found_driver& driver) {
  fill(out.path, driver.path);
  out.version = driver.version;
  out.cuda = driver.cuda;
  out.kernel_module = driver.kernel_module;
}

inline void fill(process_memory& out, const process_use& process) {
  out.pid = process.pid;
  fill(out.name, process.name);
  out.bytes = process.bytes;
  out.is_self = process.is_self;
}

inline void fill(device_memory& out, const gpu_memory& memory) {
  out.free = memory.free;
  out.total = memory.total;
  out.shared_with_host = memory.shared_with_host;
  fill_each(out.processes, memory.processes);
}

inline void fill(device& out, const found_device& gpu) {
  out.index = gpu.index;
  fill(out.name, gpu.name);
  out.capability = gpu.capability;
  fill(out.uuid, gpu.uuid);
  fill(out.memory, gpu.memory);
}

inline void fill(memory_figure& out, const hook_figure& figure) {
  fill(out.label, figure.label);
  out.bytes = figure.bytes;
}

inline void fill(memory_state& out, const memory_report& memory) {
  fill(static_cast<device_memory&>(out), memory);
  out.host_available = memory.host_available;
  out.host_total = memory.host_total;
  out.address_space_limit = memory.address_space_limit;
  out.container_limit = memory.container_limit;
  out.live_handles = memory.live_handles;
  fill_each(out.framework, memory.framework);
}

CULOAD_END_DETAIL
