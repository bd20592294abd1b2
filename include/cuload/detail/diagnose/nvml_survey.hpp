// What NVML knows of a device: the only source of free memory when no context can be made.
#pragma once

#include <cuload/detail/formats/reader.hpp>
#include <cuload/detail/load/confirm.hpp>
#include "evidence.hpp"

CULOAD_BEGIN_DETAIL

class nvml_session {
 public:
  /// NVML counts its users, and has to be started again in a forked child.
  explicit nvml_session(const exported& code) : code_(code), status_(code.call("nvmlInit_v2")) {}
  nvml_session(const nvml_session&) = delete;
  nvml_session& operator=(const nvml_session&) = delete;
  ~nvml_session() {
    if (status_ == nv::success) code_.call("nvmlShutdown");
  }

  [[nodiscard]] int status() const { return status_; }

  [[nodiscard]] version driver_version() const {
    char text[96] = {};
    return call("nvmlSystemGetDriverVersion", &text[0], 95U) ? leading_version(text) : version{};
  }

  /// NVML numbers devices in its own way, so one is never sought by index. A MIG instance's
  /// parent, which the PCI id and an old driver's UUID lead to, would give the memory of the whole
  /// card.
  void describe(gpu_state& gpu, const char* pci_id) const {
    void* handle = nullptr;
    const std::string instance = replaced(gpu.uuid, "GPU-", "MIG-");
    if (!gpu.uuid.empty() && call("nvmlDeviceGetHandleByUUID", gpu.uuid.c_str(), &handle) &&
        !mig_enabled(handle))
      return fill(gpu, handle);
    if (!gpu.uuid.empty() && call("nvmlDeviceGetHandleByUUID", instance.c_str(), &handle)) {
      gpu.uuid = instance;
      return fill(gpu, handle);
    }
    if (*pci_id != '\0' && call("nvmlDeviceGetHandleByPciBusId_v2", pci_id, &handle) &&
        !mig_enabled(handle))
      fill(gpu, handle);
  }

  [[nodiscard]] std::vector<gpu_state> installed() const {
    std::vector<gpu_state> found;
    unsigned count = 0;
    if (!call("nvmlDeviceGetCount_v2", &count)) return found;
    for (unsigned index = 0; index < count && index < 1024; ++index) {
      void* handle = nullptr;
      if (!call("nvmlDeviceGetHandleByIndex_v2", index, &handle)) continue;
      gpu_state& gpu = found.emplace_back();
      char name[97] = {};
      int capability[2] = {-1, -1};
      gpu.index = static_cast<int>(index);
      if (call("nvmlDeviceGetName", handle, &name[0], 96U)) gpu.name = name;
      if (call("nvmlDeviceGetCudaComputeCapability", handle, &capability[0], &capability[1]))
        gpu.capability = version{capability[0], capability[1]};
      gpu.mig_enabled = mig_enabled(handle);
      fill(gpu, handle);
    }
    return found;
  }

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    return status_ == nv::success && code_.call(name, arguments...) == nv::success;
  }

  bool mig_enabled(void* handle) const {
    unsigned modes[2] = {};
    return call("nvmlDeviceGetMigMode", handle, &modes[0], &modes[1]) && modes[0] == 1;
  }

  void fill(gpu_state& gpu, void* handle) const {
    nv::memory memory = {};
    nv::memory_v2 newer = {nv::memory_v2_version, 0, 0, 0, 0};
    if (!call("nvmlDeviceGetMemoryInfo", handle, &memory) &&
        call("nvmlDeviceGetMemoryInfo_v2", handle, &newer)) {
      memory = {newer.total, newer.free, newer.used};
    }
    if (memory.total != 0 && !gpu.memory.free) {
      gpu.memory.free = memory.free;
      gpu.memory.total = memory.total;
    }
    int mode = 0;
    if (gpu.compute_mode == 0 && call("nvmlDeviceGetComputeMode", handle, &mode))
      gpu.compute_mode = mode;
    std::vector<process_memory>& all = gpu.memory.processes;
    for (const string_view list : {"Compute", "Graphics", "MPSCompute"}) {
      for (const process_memory& next : processes(handle, list)) {
        if (list == "Compute" && !next.is_self) gpu.computing.push_back(next);
        if (std::none_of(all.begin(), all.end(),
                         [&](const process_memory& other) { return other.pid == next.pid; }))
          all.push_back(next);
      }
    }
    std::sort(all.begin(), all.end(), [](const process_memory& a, const process_memory& b) {
      return a.bytes != b.bytes ? a.bytes > b.bytes : a.pid < b.pid;
    });
  }

  /// _v2 comes first: some 535 drivers write 32 bytes for each entry of _v3, hence the spare room.
  [[nodiscard]] std::vector<process_memory> processes(void* handle, string_view list) const {
    std::vector<process_memory> found;
    for (const string_view suffix : {"_v2", "_v3", ""}) {
      const std::string name = cat({"nvmlDeviceGet", list, "RunningProcesses", suffix});
      std::vector<nv::process> rows;
      unsigned count = 64;
      int status = nv::insufficient_size;
      for (int round = 0; round < 4 && status == nv::insufficient_size && count < 1U << 20U;
           ++round) {
        count += 16;
        rows.assign(std::size_t{count} * 2, {});
        status = code_.call(name.c_str(), handle, &count, rows.data());
      }
      if (status != nv::success) continue;
      const std::size_t stride = suffix.empty() ? 16 : sizeof(nv::process);
      for (std::size_t i = 0; i < count && i < rows.size(); ++i) {
        const char* row = reinterpret_cast<const char*>(rows.data()) + i * stride;
        const auto pid = load_integer<std::uint32_t>(row);
        const auto bytes = load_integer<std::uint64_t>(row + 8);
        found.push_back({pid, os::process_name(pid),
                         bytes == ~0ULL ? std::nullopt : std::optional(bytes),
                         pid == os::process_id()});
      }
      break;
    }
    return found;
  }

  exported code_;
  int status_;
};

CULOAD_END_DETAIL
