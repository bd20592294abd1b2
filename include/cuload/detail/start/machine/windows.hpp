// What Windows reports of the host's memory. It has no kernel module or device nodes to read.
#pragma once
#ifdef _WIN32

#include <cuload/detail/os/windows/modules.hpp>

#include "types.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline vector<device_node> device_nodes() { return {}; }
inline void try_node(device_node& /*node*/) {}

/// Windows has no fork.
inline inheritance library_inheritance(string_view /*name*/) { return inheritance::not_inherited; }

inline bool is_in_gvisor() { return false; }
inline kernel_state read_kernel_state() { return {}; }

/// Commit memory, which is what runs out on Windows: RAM and the page file together.
inline host_memory read_host_memory() {
  // The tag of its struct differs among SDKs, so no declaration would match them all.
  using global_memory_status_ex = int(__stdcall*)(win32::memorystatusex*);
  const auto get_status =
      system_function<global_memory_status_ex>(L"kernel32.dll", "GlobalMemoryStatusEx");
  win32::memorystatusex status = {};
  status.length = sizeof status;
  if (!get_status || get_status(&status) == 0) return {};
  host_memory memory;
  memory.total = status.total_page_file;
  memory.available = status.avail_page_file;
  return memory;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
