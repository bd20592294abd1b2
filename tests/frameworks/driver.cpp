// A driver and NVML in one file, with just enough to list one GPU, though not for cudart. Unlike
// tests/standins/driver.cpp it answers every attribute. STANDIN_ARCH is the GPU's
// architecture, such as 86, and STANDIN_CUDA the driver's CUDA, such as 13020.
#include <cuda.h>
#include <dlfcn.h>
#include <nvml.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

CUresult copy_text(char* into, int size, const char* text) {
  static_cast<void>(std::snprintf(into, static_cast<std::size_t>(size), "%s", text));
  return CUDA_SUCCESS;
}

template <class T>
CUresult answer(T* into, T value) {
  *into = value;
  return CUDA_SUCCESS;
}

nvmlReturn_t in_nvml(CUresult /*success*/) { return NVML_SUCCESS; }

/// The newest version of a function of this file.
void* function_named(const char* name) {
  void* self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  for (const char* version : {"_v2", ""}) {
    std::array<char, 128> symbol{};
    static_cast<void>(std::snprintf(symbol.data(), symbol.size(), "%s%s", name, version));
    if (void* function = dlsym(self, symbol.data())) return function;
  }
  return nullptr;
}

int setting(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text ? static_cast<int>(std::strtol(text, nullptr, 10)) : usual;
}

int value_of(CUdevice_attribute attribute) {
  constexpr int any_plausible_value = 32;
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return setting("STANDIN_ARCH", 86) / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return setting("STANDIN_ARCH", 86) % 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: return 0;
    default: return any_plausible_value;
  }
}

}  // namespace

CUresult cuInit(unsigned /*flags*/) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return !visible || *visible == '0' ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) {
  return answer(version, setting("STANDIN_CUDA", 13020));
}
CUresult cuDeviceGetCount(int* count) { return answer(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }

CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  return copy_text(name, size, "Stand-in");
}

CUresult cuDeviceGetPCIBusId(char* id, int size, CUdevice /*device*/) {
  return copy_text(id, size, "0000:01:00.0");
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) {
  return answer(bytes, std::size_t{16} << 30U);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  return answer(value, value_of(attribute));
}

CUresult cuGetErrorName(CUresult /*error*/, const char** name) { return answer(name, "ERROR"); }
CUresult cuGetErrorString(CUresult /*error*/, const char** text) { return answer(text, "error"); }

CUresult cuGetProcAddress_v2(const char* name, void** function, int /*cuda*/, cuuint64_t /*flags*/,
                             CUdriverProcAddressQueryResult* status) {
  *function = function_named(name);
  if (status)
    *status = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}

nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }
nvmlReturn_t nvmlInitWithFlags(unsigned /*flags*/) { return NVML_SUCCESS; }
nvmlReturn_t nvmlShutdown() { return NVML_SUCCESS; }
const char* nvmlErrorString(nvmlReturn_t /*status*/) { return "error"; }
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) { return in_nvml(answer(count, 1U)); }

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  return in_nvml(answer(version, setting("STANDIN_CUDA", 13020)));
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  static char gpu;
  *device = reinterpret_cast<nvmlDevice_t>(&gpu);
  return index == 0 ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t /*device*/, char* name, unsigned size) {
  return in_nvml(copy_text(name, static_cast<int>(size), "Stand-in"));
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t /*device*/, char* id, unsigned size) {
  return in_nvml(copy_text(id, static_cast<int>(size), "GPU-00000000-0000-0000-0000-000000000000"));
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t /*device*/, int* major, int* minor) {
  *major = value_of(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  *minor = value_of(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return NVML_SUCCESS;
}
