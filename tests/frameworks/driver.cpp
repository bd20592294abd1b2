// A driver and NVML in one file, with just enough for TensorFlow and JAX to list one GPU. Unlike
// tests/standins/driver.cpp it answers every attribute. STANDIN_ARCH is the GPU's
// architecture, such as 86, and STANDIN_CUDA the driver's CUDA, such as 13020.
#include <cuda.h>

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

// TensorFlow starts NVML, and does without its other functions.
extern "C" int nvmlInit_v2() { return 0; }
extern "C" int nvmlShutdown() { return 0; }
extern "C" const char* nvmlErrorString(int /*status*/) { return "error"; }
