// The processes that use a device, as NVML lists them.
#pragma once

#include <cstring>

#include <cuload/detail/load/confirm.hpp>
#include <cuload/detail/os/os.hpp>

#include "evidence.hpp"

CULOAD_BEGIN_DETAIL

/// One version of NVML's functions that list processes.
struct process_query {
  string_view suffix;
  std::size_t row_size;
};

/// _v2 comes first, because some 535 drivers write 32 bytes for each row of _v3.
inline constexpr process_query process_queries[] = {
    {"_v2", sizeof(nv::process)}, {"_v3", sizeof(nv::process)}, {"", sizeof(nv::process_v1)}};

/// Every version of a row starts as the first does.
inline process_use read_process(const char* bytes) {
  nv::process_v1 row = {};
  std::memcpy(&row, bytes, sizeof row);
  process_use process;
  process.pid = row.pid;
  process.name = os::process_name(row.pid);
  if (row.bytes != nv::value_not_available) process.bytes = row.bytes;
  process.is_self = row.pid == os::process_id();
  process.is_of_this_user = os::file_owner(cat({"/proc/", row.pid})) == os::user_id();
  return process;
}

/// Returns whether NVML wrote `count` rows, in its own layout, to the storage of `rows`.
inline bool fetch_process_rows(const exported& nvml, const string& function, void* device,
                               vector<nv::process>& rows, unsigned& count) {
  constexpr int most_tries = 4;
  constexpr unsigned most_processes = 1U << 20U;
  constexpr unsigned room_for_new_processes = 16;
  count = 64;
  for (int tries = 0; tries < most_tries && count < most_processes; ++tries) {
    count += room_for_new_processes;
    rows.clear();
    rows.resize(std::size_t{count} * 2);  // twice the room, for those 535 drivers
    const int status = nvml.call(function.c_str(), device, &count, rows.begin());
    if (status != nv::insufficient_size) return status == nv::success;
  }
  return false;
}

/// `function` is NVML's name without its version.
inline vector<process_use> list_processes(const exported& nvml, string_view function,
                                          void* device) {
  vector<process_use> processes;
  for (const process_query& query : process_queries) {
    vector<nv::process> rows;
    unsigned count = 0;
    if (!fetch_process_rows(nvml, cat({function, query.suffix}), device, rows, count)) continue;
    const char* bytes = reinterpret_cast<const char*>(rows.begin());
    for (std::size_t i = 0; i < count && i < rows.size(); ++i) {
      processes.push_back(read_process(bytes + i * query.row_size));
    }
    break;
  }
  return processes;
}

inline bool has_process(const vector<process_use>& processes, std::uint32_t pid) {
  for (const process_use& process : processes) {
    if (process.pid == pid) return true;
  }
  return false;
}

inline void add_new_processes(vector<process_use>& all, const vector<process_use>& more) {
  for (const process_use& process : more) {
    if (!has_process(all, process.pid)) all.push_back(process);
  }
}

inline bool uses_more_memory(const process_use& a, const process_use& b) {
  if (a.bytes != b.bytes) return a.bytes > b.bytes;
  return a.pid < b.pid;
}

inline void read_processes(const exported& nvml, void* device, gpu_state& gpu) {
  const vector<process_use> computing =
      list_processes(nvml, "nvmlDeviceGetComputeRunningProcesses", device);
  vector<process_use> others = gpu.other_contexts;
  for (const process_use& process : computing) {
    if (!process.is_self) others.push_back(process);
  }
  gpu.other_contexts = others;
  vector<process_use> all = gpu.memory.processes;
  add_new_processes(all, computing);
  add_new_processes(all, list_processes(nvml, "nvmlDeviceGetGraphicsRunningProcesses", device));
  const vector<process_use> mps_clients =
      list_processes(nvml, "nvmlDeviceGetMPSComputeRunningProcesses", device);
  gpu.has_mps_clients = !mps_clients.empty();
  add_new_processes(all, mps_clients);
  sort<uses_more_memory>(all);
  gpu.memory.processes = all;
}

CULOAD_END_DETAIL
