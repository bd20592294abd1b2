// The parts of cuda.h and nvml.h that a diagnosis uses. A test compares them with the real
// headers.
#pragma once

#include <cstdint>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL

namespace cu {

enum status : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  deinitialized = 4,
  profiler_disabled = 5,
  stub_library = 34,
  call_requires_newer_driver = 36,
  device_unavailable = 46,
  no_device = 100,
  invalid_device = 101,
  device_not_licensed = 102,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  ecc_uncorrectable = 214,
  nvlink_uncorrectable = 220,
  jit_compiler_not_found = 221,
  unsupported_ptx_version = 222,
  jit_compilation_disabled = 223,
  shared_object_symbol_not_found = 302,
  shared_object_init_failed = 303,
  operating_system = 304,
  not_found = 500,
  not_permitted = 800,
  not_supported = 801,
  system_not_ready = 802,
  system_driver_mismatch = 803,
  compat_not_supported = 804,
  mps_connection_failed = 805,
  mps_rpc_failure = 806,
  mps_server_not_ready = 807,
  mps_max_clients_reached = 808,
  mps_max_connections_reached = 809,
  mps_client_terminated = 810,
  key_rotation = 916,
  fabric_not_ready = 919,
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

enum status : int {
  success = 0,
  no_permission = 4,
  insufficient_size = 7,
  insufficient_power = 8,
  irq_issue = 11,
  gpu_is_lost = 15,
  reset_required = 16,
  version_mismatch = 18,
};

enum brand : int { unknown_brand = 0, geforce = 5, titan = 6, geforce_rtx = 15, titan_rtx = 16 };

inline constexpr int vgpu_guest = 2;  // a virtualisation mode

struct licensable_feature {
  int code;
  unsigned is_licensed;
  char information[128];
  char product[128];
  unsigned is_enabled;
  unsigned expiry[4];
};

struct licensable_features {
  int is_supported;
  unsigned count;
  licensable_feature features[3];
};

inline constexpr int uncorrected_errors = 1;
inline constexpr int since_driver_loaded = 0;  // the volatile counter

struct field_value {
  unsigned field, scope;
  long long timestamp, latency;
  int type;
  int status;
  unsigned value;  // the start of a union of 8 bytes
  unsigned rest_of_value;
};
inline constexpr unsigned recovery_action_field = 230;
enum recovery_action : unsigned { reset_gpu = 1, reboot_node = 2, drain_and_reset = 4 };

struct fabric_info {
  unsigned char cluster[16];
  int status;
  unsigned clique;
  unsigned char state;
};
enum fabric_state : unsigned char { fabric_not_started = 1, fabric_in_progress = 2 };

struct confidential_state {
  unsigned environment, is_enabled, tools_mode;
};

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
