// NVML.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#define NVML_LIB_EXPORT
#include <nvml.h>

#include "gpus.hpp"

namespace {

/// A device handle points at the element for the GPU's bus index.
char handles[8];

standin::gpu gpu(nvmlDevice_t device) {
  return standin::gpu_at(static_cast<int>(reinterpret_cast<char*>(device) - handles));
}

nvmlProcessInfo_t process(unsigned pid, int used_mib) {
  nvmlProcessInfo_t info = {};
  info.pid = pid;
  info.usedGpuMemory = standin::bytes_from_mib(used_mib);
  return info;
}

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  return static_cast<nvmlReturn_t>(standin::number(setting::nvml_init_result));
}

nvmlReturn_t nvmlShutdown() { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(standin::gpu_count());
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  *device = reinterpret_cast<nvmlDevice_t>(&handles[index]);
  return NVML_SUCCESS;
}

/// The stand-in driver's UUIDs differ only in their last digit, which is the bus index.
nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  const char* prefix = "GPU-00010203-0405-0607-0809-0a0b0c0d0e0";
  const std::size_t length = std::strlen(prefix);
  if (std::strncmp(uuid, prefix, length) != 0) return NVML_ERROR_NOT_FOUND;
  return nvmlDeviceGetHandleByIndex_v2(static_cast<unsigned>(uuid[length] - '0'), device);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  memory->total = gpu(device).total_bytes;
  memory->free = gpu(device).free_bytes;
  memory->used = memory->total - memory->free;
  if (standin::number(setting::integrated) != 0) return NVML_ERROR_NOT_SUPPORTED;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t /*device*/, unsigned* current, unsigned* pending) {
  *current = static_cast<unsigned>(standin::number(setting::mig_mode));
  *pending = *current;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t /*device*/, unsigned* count,
                                                     nvmlProcessInfo_t* processes) {
  constexpr unsigned first_other_pid = 4200042;  // above Linux's largest pid
  const auto others = static_cast<unsigned>(standin::number(setting::other_processes));
  const int other_mib = standin::number(setting::other_process_mib, 1024);
  const int own_mib = standin::number(setting::own_process_mib);

  const unsigned capacity = *count;
  *count = others;
  if (own_mib != 0) ++*count;
  if (capacity < *count) return NVML_ERROR_INSUFFICIENT_SIZE;

  for (unsigned i = 0; i < others; ++i) processes[i] = process(first_other_pid + i, other_mib);
  if (own_mib != 0) processes[others] = process(static_cast<unsigned>(getpid()), own_mib);
  return NVML_SUCCESS;
}
