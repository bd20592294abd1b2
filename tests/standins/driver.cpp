// The driver. The one function that creates a context logs "retain".
#include <cuda.h>

#include <atomic>

#include "gpus.hpp"

namespace {

constexpr int no_gpu = -1;

/// The process that called cuInit. As with the real driver, its forked children cannot use CUDA.
std::atomic<int> initialized_pid{0};

char contexts[64];
std::atomic<int> retains[64];
/// The device of the context that cuCtxPushCurrent has put over the test's.
int pushed_device = no_gpu;

/// Entry `ordinal` of CUDA_VISIBLE_DEVICES. As in CUDA, an invalid entry ends the list.
int visible_device(char* list, int ordinal) {
  long entry = no_gpu;
  for (int i = 0; i <= ordinal; ++i) {
    if (*list == '\0') return no_gpu;
    const bool is_number = *list >= '0' && *list <= '9';
    entry = is_number ? std::strtol(list, nullptr, 10) : standin::index_in_uuid(list);
    list += std::strcspn(list, ",");
    if (entry < 0 || entry >= standin::gpu_count()) return no_gpu;
    if (*list != '\0') ++list;
  }
  return static_cast<int>(entry);
}

/// CUDA puts the fastest GPU first, unless CUDA_DEVICE_ORDER asks for the order of the bus.
bool order_is_reversed() {
  const char* order = std::getenv("CUDA_DEVICE_ORDER");
  if (order && std::strcmp(order, "PCI_BUS_ID") == 0) return false;
  return standin::number(setting::last_gpu_is_fastest) != 0;
}

/// The bus index of the GPU that CUDA calls `ordinal`, or `no_gpu`.
int bus_index(int ordinal) {
  int index = ordinal;
  if (char* list = std::getenv("CUDA_VISIBLE_DEVICES")) index = visible_device(list, ordinal);
  if (index == no_gpu || index >= standin::gpu_count()) return no_gpu;
  if (order_is_reversed()) return standin::gpu_count() - 1 - index;
  return index;
}

standin::gpu gpu(CUdevice device) { return standin::gpu_at(bus_index(device)); }

}  // namespace

CUresult cuInit(unsigned /*flags*/) {
  standin::log("cuInit");
  if (standin::number(setting::cuinit_crashes) != 0) std::abort();
  const auto scripted = static_cast<CUresult>(standin::number(setting::cuinit_result));
  if (scripted != CUDA_SUCCESS) return scripted;
  if (initialized_pid != 0 && initialized_pid != getpid()) return CUDA_ERROR_NOT_INITIALIZED;
  initialized_pid = getpid();
  if (bus_index(0) == no_gpu) return CUDA_ERROR_NO_DEVICE;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  constexpr int cuda_13_2 = 13020;
  *version = standin::number(setting::driver_cuda_version, cuda_13_2);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 0;
  while (bus_index(*count) != no_gpu) ++*count;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (ordinal < 0 || bus_index(ordinal) == no_gpu) return CUDA_ERROR_INVALID_DEVICE;
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  static_cast<void>(std::snprintf(name, static_cast<std::size_t>(size), "%s", gpu(device).name));
  return CUDA_SUCCESS;
}

/// The bytes 0 to 14, then the bus index, which the stand-in NVML reads back.
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  constexpr std::size_t last = sizeof uuid->bytes - 1;
  for (std::size_t i = 0; i < last; ++i) uuid->bytes[i] = static_cast<char>(i);
  uuid->bytes[last] = static_cast<char>(bus_index(device));
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  *bytes = gpu(device).total_bytes;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = gpu(device).major; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = gpu(device).minor; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: *value = gpu(device).compute_mode; break;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: *value = standin::number(setting::integrated); break;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device =
      pushed_device != no_gpu ? pushed_device : standin::number(setting::context_device, no_gpu);
  if (*device == no_gpu) return CUDA_ERROR_INVALID_CONTEXT;
  return CUDA_SUCCESS;
}

/// A context's address is that of its device's element.
CUresult cuCtxGetCurrent(CUcontext* context) {
  CUdevice device = 0;
  const bool has_one = cuCtxGetDevice(&device) == CUDA_SUCCESS;
  *context = has_one ? reinterpret_cast<CUcontext>(&contexts[device]) : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  standin::log("retain");
  if (const int status = standin::number(setting::retain_result))
    return static_cast<CUresult>(status);
  ++retains[device];
  *context = reinterpret_cast<CUcontext>(&contexts[device]);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  --retains[device];
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* /*flags*/, int* active) {
  *active = retains[device] != 0 || standin::number(setting::context_device, no_gpu) == device;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  pushed_device = static_cast<int>(reinterpret_cast<char*>(context) - contexts);
  standin::log(pushed_device == 0 ? "push device 0" : "push another device");
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  cuCtxGetCurrent(context);
  pushed_device = no_gpu;
  standin::log("pop");
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  CUdevice device = 0;
  if (cuCtxGetDevice(&device) != CUDA_SUCCESS) return CUDA_ERROR_INVALID_CONTEXT;
  *free = gpu(device).free_bytes;
  *total = gpu(device).total_bytes;
  return static_cast<CUresult>(standin::number(setting::sticky_error));
}

CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
  if (standin::number(setting::serves_runtime) == 0) return CUDA_ERROR_NOT_SUPPORTED;
  *table = contexts;
  return CUDA_SUCCESS;
}
