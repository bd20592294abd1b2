// The parts of cuda.h and nvml.h that a diagnosis uses. A test compares them with the real
// headers.
#pragma once

#include <cstdint>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL

namespace cu {

enum status : int {
  success = 0,
  out_of_memory = 2,
  not_initialized = 3,
  stub_library = 34,
  device_unavailable = 46,
  no_device = 100,
  invalid_device = 101,
  invalid_context = 201,
  operating_system = 304,
  system_not_ready = 802,
  system_driver_mismatch = 803,
  compat_not_supported = 804,
  mps_connection_failed = 805,
  unknown = 999,
};

enum attribute : int {
  integrated = 18,
  compute_mode = 20,
  capability_major = 75,
  capability_minor = 76
};

/// NVML numbers them alike.
enum mode : int { default_mode = 0, prohibited = 2, exclusive_process = 3 };

struct uuid {
  unsigned char bytes[16];
};

}  // namespace cu

namespace nv {

enum status : int { success = 0, no_permission = 4, insufficient_size = 7, version_mismatch = 18 };

struct memory {
  unsigned long long total, free, used;
};

struct memory_v2 {
  unsigned version;
  unsigned long long total, reserved, free, used;
};
inline constexpr unsigned memory_v2_version = 0x02000028;

inline constexpr unsigned mig_enabled = 1;
inline constexpr unsigned long long value_not_available = ~0ULL;

/// For the calls with no suffix.
struct process_v1 {
  unsigned pid;
  unsigned long long bytes;
};

/// For the calls with _v2 or _v3.
struct process {
  unsigned pid;
  unsigned long long bytes;
  unsigned gpu_instance, compute_instance;
};

}  // namespace nv

CULOAD_END_DETAIL
