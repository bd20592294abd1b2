// NVML.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#define NVML_LIB_EXPORT
#include <nvml.h>

#include "gpus.hpp"

namespace {

/// A device handle points at the element for the GPU's bus index.
char handles[8];
/// The handle of a MIG instance points at the element for its slot.
char instance_handles[7];

int bus_index(nvmlDevice_t device) {
  return static_cast<int>(reinterpret_cast<char*>(device) - handles);
}

standin::gpu gpu(nvmlDevice_t device) { return standin::gpu_at(bus_index(device)); }

unsigned count_in(const char* variable) { return static_cast<unsigned>(standin::number(variable)); }

unsigned other_pid(unsigned position) {
  constexpr int above_largest_pid = 4200042;
  return static_cast<unsigned>(standin::number(setting::first_other_pid, above_largest_pid)) +
         position;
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
  if (index == 0) return static_cast<nvmlReturn_t>(standin::number(setting::first_gpu_result));
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  const int index = standin::index_in_uuid(uuid);
  if (index < 0) return NVML_ERROR_NOT_FOUND;
  return nvmlDeviceGetHandleByIndex_v2(static_cast<unsigned>(index), device);
}

/// An instance's is "MIG-" and its slot.
nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned size) {
  for (unsigned slot = 0; slot < sizeof instance_handles; ++slot) {
    if (reinterpret_cast<char*>(device) != &instance_handles[slot]) continue;
    static_cast<void>(std::snprintf(uuid, size, "MIG-%u", slot));
    return NVML_SUCCESS;
  }
  static_cast<void>(std::snprintf(uuid, size, "%s%d", standin::uuid_prefix, bus_index(device)));
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  memory->total = gpu(device).total_bytes;
  memory->free = gpu(device).free_bytes;
  memory->used = memory->total - memory->free;
  if (standin::number(setting::integrated) != 0) return NVML_ERROR_NOT_SUPPORTED;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* current, unsigned* pending) {
  *current = static_cast<unsigned>(standin::number(setting::mig_mode));
  if (bus_index(device) == standin::number(setting::gpu_without_mig, -1)) *current = 0;
  *pending = *current;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t /*device*/, unsigned* count,
                                                     nvmlProcessInfo_t* processes) {
  const auto others = static_cast<unsigned>(standin::number(setting::other_processes));
  const int other_mib = standin::number(setting::other_process_mib, 1024);
  const int own_mib = standin::number(setting::own_process_mib);

  const unsigned capacity = *count;
  *count = others;
  if (own_mib != 0) ++*count;
  if (capacity < *count) return NVML_ERROR_INSUFFICIENT_SIZE;

  for (unsigned i = 0; i < others; ++i) processes[i] = process(other_pid(i), other_mib);
  if (own_mib != 0) processes[others] = process(static_cast<unsigned>(getpid()), own_mib);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v3(nvmlDevice_t /*device*/, unsigned* count,
                                                        nvmlProcessInfo_t* processes) {
  const unsigned capacity = *count;
  *count = count_in(setting::mps_clients);
  if (capacity < *count) return NVML_ERROR_INSUFFICIENT_SIZE;
  const unsigned first = count_in(setting::other_processes) - *count;
  for (unsigned i = 0; i < *count; ++i) processes[i] = process(other_pid(first + i), 1024);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t /*device*/, unsigned* count) {
  *count = sizeof instance_handles;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t /*device*/, unsigned slot,
                                                 nvmlDevice_t* instance) {
  if (slot >= count_in(setting::mig_instances)) return NVML_ERROR_NOT_FOUND;
  *instance = reinterpret_cast<nvmlDevice_t>(&instance_handles[slot]);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetBrand(nvmlDevice_t /*device*/, nvmlBrandType_t* brand) {
  *brand = static_cast<nvmlBrandType_t>(standin::number(setting::brand));
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetVirtualizationMode(nvmlDevice_t /*device*/,
                                             nvmlGpuVirtualizationMode_t* mode) {
  *mode = static_cast<nvmlGpuVirtualizationMode_t>(standin::number(setting::virtualization));
  return NVML_SUCCESS;
}

/// The feature in use comes second, after one that is off.
nvmlReturn_t nvmlDeviceGetGridLicensableFeatures_v4(nvmlDevice_t /*device*/,
                                                    nvmlGridLicensableFeatures_t* features) {
  features->isGridLicenseSupported = 1;
  features->licensableFeaturesCount = 2;
  features->gridLicensableFeatures[1].featureEnabled = 1;
  features->gridLicensableFeatures[1].featureState = count_in(setting::licensed);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t /*device*/, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t counter, unsigned long long* count) {
  if (type != NVML_MEMORY_ERROR_TYPE_UNCORRECTED || counter != NVML_VOLATILE_ECC) {
    return NVML_ERROR_NOT_SUPPORTED;
  }
  *count = count_in(setting::uncorrected_errors);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t /*device*/, int count,
                                      nvmlFieldValue_t* values) {
  if (count != 1 || values->fieldId != NVML_FI_DEV_GET_GPU_RECOVERY_ACTION) {
    return NVML_ERROR_NOT_SUPPORTED;
  }
  values->nvmlReturn = NVML_SUCCESS;
  values->value.uiVal = count_in(setting::recovery_action);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfo(nvmlDevice_t /*device*/, nvmlGpuFabricInfo_t* fabric) {
  fabric->state = static_cast<nvmlGpuFabricState_t>(count_in(setting::fabric_state));
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetConfComputeState(nvmlConfComputeSystemState_t* state) {
  state->ccFeature = count_in(setting::confidential);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetConfComputeGpusReadyState(unsigned* accepts_work) {
  *accepts_work = count_in(setting::attested);
  return NVML_SUCCESS;
}
