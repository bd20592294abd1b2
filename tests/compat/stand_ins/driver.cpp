// A driver with one GPU. STAND_IN_INIT_STATUS is what cuInit returns.
#include <cstdio>
#include <cstring>

#include "machine.hpp"

extern "C" {

int cuInit(unsigned /*flags*/) { return stand_in::setting("STAND_IN_INIT_STATUS"); }

int cuDriverGetVersion(int* version) {
  *version = 13020;
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetName(char* name, int size, int /*device*/) {
  static_cast<void>(std::snprintf(name, static_cast<std::size_t>(size), "NVIDIA RTX A4000"));
  return 0;
}

int cuDeviceGetUuid_v2(char* uuid, int /*device*/) {
  std::memset(uuid, 0x11, 16);
  return 0;
}
int cuDeviceGetUuid(char* uuid, int device) { return cuDeviceGetUuid_v2(uuid, device); }

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  *bytes = stand_in::total_bytes;
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int compute_capability_major = 75;
  constexpr int compute_capability_minor = 76;
  *value = 0;
  if (attribute == compute_capability_major) *value = 8;
  if (attribute == compute_capability_minor) *value = 6;
  return 0;
}

int cuCtxGetDevice(int* device) {
  *device = 0;
  return 0;
}

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  *free = stand_in::free_bytes();
  *total = stand_in::total_bytes;
  return 0;
}
}
