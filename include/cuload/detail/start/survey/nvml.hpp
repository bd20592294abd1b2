// What NVML knows of a device: the only source of free memory when no context can be made.
#pragma once

#include "nvml_condition.hpp"
#include "nvml_processes.hpp"

CULOAD_BEGIN_DETAIL

inline version read_kernel_module_version(const nvml_session& nvml) {
  char text[nvml_text_size + 1] = {};
  if (!nvml.call("nvmlSystemGetDriverVersion", &text[0], nvml_text_size)) return {};
  return leading_version(text);
}

inline bool is_in_mig_mode(const nvml_session& nvml, void* device) {
  unsigned current = 0;
  unsigned pending = 0;
  return nvml.call("nvmlDeviceGetMigMode", device, &current, &pending) &&
         current == nv::mig_enabled;
}

/// All zeros if it cannot be read.
inline nv::memory read_memory(const nvml_session& nvml, void* device) {
  nv::memory memory = {};
  if (nvml.call("nvmlDeviceGetMemoryInfo", device, &memory)) return memory;
  nv::memory_v2 newer = {};
  newer.version = nv::memory_v2_version;
  if (!nvml.call("nvmlDeviceGetMemoryInfo_v2", device, &newer)) return {};
  return {newer.total, newer.free, newer.used};
}

/// Adds the memory, the compute mode, the processes and the condition. What the driver has reported
/// stays.
inline void read_usage(const nvml_session& nvml, void* device, gpu_state& gpu) {
  const nv::memory memory = read_memory(nvml, device);
  if (memory.total != 0 && !gpu.memory.free) {
    gpu.memory.free = memory.free;
    gpu.memory.total = memory.total;
  }
  int mode = cu::default_mode;
  if (gpu.compute_mode == cu::default_mode &&
      nvml.call("nvmlDeviceGetComputeMode", device, &mode)) {
    gpu.compute_mode = mode;
  }
  read_processes(nvml.code(), device, gpu);
  read_condition(nvml, device, gpu);
}

/// NVML's handle for the device with that UUID or PCI id, whichever `function` takes.
inline optional<void*> find_nvml_device(const nvml_session& nvml, const char* function,
                                        const string& id) {
  void* device = nullptr;
  if (id.empty() || !nvml.call(function, id.c_str(), &device)) return std::nullopt;
  return device;
}

/// Adds what NVML knows of one of CUDA's devices.
///
/// NVML numbers devices in its own way, so one is never looked up by index. A card in MIG mode is
/// passed over: the PCI id and an old driver's UUID lead to it, and it would give the memory of the
/// whole card in place of the instance's.
inline void add_nvml_usage(const nvml_session& nvml, const string& pci_id, gpu_state& gpu) {
  gpu.fault = read_fault(nvml, gpu.uuid);
  const auto by_uuid = find_nvml_device(nvml, "nvmlDeviceGetHandleByUUID", gpu.uuid);
  if (by_uuid && !is_in_mig_mode(nvml, *by_uuid)) return read_usage(nvml, *by_uuid, gpu);

  const string instance_uuid = replaced(gpu.uuid, "GPU-", "MIG-");
  if (const auto instance = find_nvml_device(nvml, "nvmlDeviceGetHandleByUUID", instance_uuid)) {
    gpu.uuid = instance_uuid;
    return read_usage(nvml, *instance, gpu);
  }

  const auto by_pci_id = find_nvml_device(nvml, "nvmlDeviceGetHandleByPciBusId_v2", pci_id);
  if (by_pci_id && !is_in_mig_mode(nvml, *by_pci_id)) read_usage(nvml, *by_pci_id, gpu);
}

/// Their UUIDs. Empty where NVML cannot list them.
inline optional<span<string>> read_mig_instances(const nvml_session& nvml, void* device) {
  unsigned most_instances = 0;
  if (!nvml.call("nvmlDeviceGetMaxMigDeviceCount", device, &most_instances)) return std::nullopt;
  strings uuids;
  for (unsigned slot = 0; slot < most_instances && slot < unsigned{most_devices}; ++slot) {
    void* instance = nullptr;
    const int status =
        nvml.code().call("nvmlDeviceGetMigDeviceHandleByIndex", device, slot, &instance);
    if (status == nv::no_permission) return std::nullopt;
    if (status == nv::success) uuids.push_back(read_nvml_text(nvml, "nvmlDeviceGetUUID", instance));
  }
  return span<string>(uuids);
}

inline gpu_state read_installed_gpu(const nvml_session& nvml, void* device, int index) {
  gpu_state gpu;
  gpu.index = index;
  gpu.name = read_nvml_text(nvml, "nvmlDeviceGetName", device);
  gpu.uuid = read_nvml_text(nvml, "nvmlDeviceGetUUID", device);
  int major_number = -1;
  int minor_number = -1;
  if (nvml.call("nvmlDeviceGetCudaComputeCapability", device, &major_number, &minor_number)) {
    gpu.capability = version{major_number, minor_number};
  }
  gpu.mig_enabled = is_in_mig_mode(nvml, device);
  if (gpu.mig_enabled) gpu.mig_instances = read_mig_instances(nvml, device);
  gpu.awaits_fabric = awaits_fabric(nvml, device);
  read_usage(nvml, device, gpu);
  return gpu;
}

/// Every GPU of the machine, whether CUDA sees it or not.
inline vector<gpu_state> read_installed_gpus(const nvml_session& nvml) {
  vector<gpu_state> gpus;
  unsigned count = 0;
  if (!nvml.call("nvmlDeviceGetCount_v2", &count)) return gpus;
  for (unsigned index = 0; index < count && index < unsigned{most_devices}; ++index) {
    void* device = nullptr;
    const int status = nvml.code().call("nvmlDeviceGetHandleByIndex_v2", index, &device);
    if (status == nv::success) {
      gpus.push_back(read_installed_gpu(nvml, device, static_cast<int>(index)));
    } else if (means_broken_hardware(status)) {
      gpus.push_back({});
      gpus.back().index = static_cast<int>(index);
      gpus.back().fault = status;
    }
  }
  return gpus;
}

CULOAD_END_DETAIL
