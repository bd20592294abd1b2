// What the driver reports of itself and of a device, without making a context.
#pragma once

#include <cuload/detail/base/escape.hpp>
#include <cuload/detail/load/confirm.hpp>

#include "evidence.hpp"

CULOAD_BEGIN_DETAIL

/// The newest CUDA that the driver runs. It answers even if cuInit failed.
inline version read_driver_cuda(const exported& driver) {
  int number = 0;  // 1000 * major + 10 * minor
  if (driver.call("cuDriverGetVersion", &number) != cu::success || number <= 0) return {};
  return version{number / 1000, number % 1000 / 10};
}

/// The device of this thread's context, if it has one.
inline optional<int> read_current_device(const exported& driver) {
  int index = -1;
  if (driver.call("cuCtxGetDevice", &index) != cu::success || index < 0) return std::nullopt;
  return index;
}

/// The status of a harmless query on this thread's context; `not_called` if it has none.
inline int read_context_status(const exported& driver) {
  std::size_t free = 0;
  std::size_t total = 0;
  const int status = driver.call("cuMemGetInfo_v2", &free, &total);
  return status == cu::invalid_context ? not_called : status;
}

/// -1 if it cannot be read.
inline int read_attribute(const exported& driver, int device, cu::attribute which) {
  int value = -1;
  const int status = driver.call("cuDeviceGetAttribute", &value, static_cast<int>(which), device);
  return status == cu::success ? value : -1;
}

/// For the functions that take a buffer, its size and a device. Empty if it cannot be read.
inline string read_device_text(const exported& driver, const char* function, int device) {
  constexpr int size = 256;
  char text[size + 1] = {};
  if (driver.call(function, &text[0], size, device) != cu::success) return {};
  return text;
}

/// As NVML writes it: "GPU-" and groups of 4, 2, 2, 2 and 6 bytes.
inline string uuid_text(const cu::uuid& id) {
  string text = "GPU";
  const unsigned char* byte = id.bytes;
  for (const int group_size : {4, 2, 2, 2, 6}) {
    text += '-';
    for (int i = 0; i < group_size; ++i) text += hex(*byte++, 2);
  }
  return text;
}

inline string read_uuid(const exported& driver, int device) {
  for (const char* function : {"cuDeviceGetUuid_v2", "cuDeviceGetUuid"}) {
    cu::uuid id = {};
    if (driver.call(function, &id, device) == cu::success) return uuid_text(id);
  }
  return {};
}

inline bool has_primary_context(const exported& driver, int device) {
  unsigned flags = 0;
  int active = 0;
  return driver.call("cuDevicePrimaryCtxGetState", device, &flags, &active) == cu::success &&
         active != 0;
}

/// All but its free memory, which takes a context. `device` is from cuDeviceGet.
inline gpu_state read_device(const exported& driver, int device) {
  gpu_state gpu;
  gpu.name = read_device_text(driver, "cuDeviceGetName", device);
  gpu.uuid = read_uuid(driver, device);
  gpu.capability = version{read_attribute(driver, device, cu::capability_major),
                           read_attribute(driver, device, cu::capability_minor)};
  const int mode = read_attribute(driver, device, cu::compute_mode);
  if (mode >= 0) gpu.compute_mode = mode;
  gpu.has_context = has_primary_context(driver, device);
  std::size_t total = 0;
  if (driver.call("cuDeviceTotalMem_v2", &total, device) == cu::success) gpu.memory.total = total;
  gpu.memory.shared_with_host = read_attribute(driver, device, cu::integrated) == 1;
  return gpu;
}

/// For the device of this thread's context.
inline void add_context_memory(const exported& driver, gpu_state& gpu) {
  std::size_t free = 0;
  std::size_t total = 0;
  if (driver.call("cuMemGetInfo_v2", &free, &total) != cu::success) return;
  gpu.has_context = true;
  gpu.memory.free = free;
  gpu.memory.total = total;
}

CULOAD_END_DETAIL
