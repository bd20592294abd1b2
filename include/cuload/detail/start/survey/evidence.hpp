// All that a diagnosis goes by. survey.hpp gathers it, and the rules of causes.hpp read it.
#pragma once

#include <cuload/detail/catalog/statuses.hpp>
#include <cuload/detail/device_code/assessment.hpp>
#include <cuload/detail/failures/problem.hpp>
#include <cuload/machine.hpp>

#include "nvidia_api.hpp"
#include "records.hpp"
#include "surroundings.hpp"

CULOAD_BEGIN_DETAIL

/// In place of a status, for a function that is absent or was not called.
inline constexpr int not_called = -1;

struct gpu_state : found_device {
  int compute_mode = cu::default_mode;
  bool has_context = false;          ///< Of this process.
  span<process_use> other_contexts;  ///< The other processes that compute on it.
  bool has_mps_clients = false;
  /// On an integrated GPU the driver counts the page cache as used, and `memory.free` does not.
  std::optional<std::uint64_t> free_by_driver;

  bool mig_enabled = false;
  optional<span<string>> mig_instances;  ///< Their UUIDs.
  int brand = nv::unknown_brand;
  bool lacks_licence = false;  ///< It is a vGPU, and NVML says so.

  int fault = nv::success;  ///< NVML's status, if that means broken hardware.
  std::uint64_t uncorrected_errors = 0;
  bool awaits_recovery = false;  ///< The driver asks for a reset or a reboot.
  bool awaits_fabric = false;    ///< Read only where CUDA has no device.
};

/// A copy of the driver's library that this process does not use.
struct driver_copy {
  string directory;
  version release;         ///< By its file's name.
  bool is_compat = false;  ///< From a forward-compatibility package.
};

/// Where a client looks for the MPS daemon.
struct mps_pipe {
  string directory;
  optional<std::uint32_t> owner;  ///< Of the control socket; empty if there is none.
  bool is_of_other_user = false;
};

/// What needs the GPU.
enum class client_kind { library, this_program, binary, chosen_set };

struct gpu_client {
  client_kind kind = client_kind::this_program;
  string name;   ///< A library's catalog name, or a binary's path.
  version cuda;  ///< The release that it was built for.
};

struct evidence {
  found_driver driver;
  string driver_stub;               ///< The path of a stub that stands where the driver should.
  maybe_problem driver_problem;     ///< Why a driver that exists could not be used.
  int init_status = not_called;     ///< Of cuInit.
  int context_status = not_called;  ///< Of a query on the current context, if there is one.
  int nvml_status = not_called;
  bool awaits_attestation = false;  ///< Read only where cuInit says that the system is not ready.
  vector<driver_copy> other_drivers;
  bool driver_is_compat = false;
  /// Read only where the driver says that it is not initialised.
  os::inheritance driver_origin = os::inheritance::not_inherited;

  vector<gpu_state> devices;    ///< CUDA's.
  vector<gpu_state> installed;  ///< NVML's, where CUDA has none.
  int current_device = 0;

  optional<string> visible_devices;  ///< The value of CUDA_VISIBLE_DEVICES.
  optional<string> capabilities;     ///< That of NVIDIA_DRIVER_CAPABILITIES.
  vector<os::device_node> nodes;     ///< Tried only where cuInit has failed.
  os::kernel_state kernel;           ///< Likewise read only then.
  surroundings where;
  mps_pipe mps;
  os::host_memory host;
  bool has_kernel_modules = os::has_kernel_modules;
  bool address_sanitizer = false;

  gpu_client client;
  const code_assessment* client_code = nullptr;                 ///< On the device in use.
  catalog::meaning status_meaning = catalog::meaning::nothing;  ///< Of the call that failed.
  bool call_failed = false;      ///< False for a survey, which tries nothing but cuInit.
  int call_status = not_called;  ///< That call's, if the driver numbers it and it is of start-up.
  std::size_t live_handles = 0;
};

inline bool cuda_started(const evidence& seen) { return seen.init_status == cu::success; }

inline bool init_failed(const evidence& seen) { return seen.init_status > cu::success; }

inline bool something_failed(const evidence& seen) {
  return init_failed(seen) || seen.context_status > cu::success || seen.call_failed;
}

/// The driver's first error: of cuInit, of the context, or of the call. Not positive if none.
inline int driver_error(const evidence& seen) {
  if (init_failed(seen)) return seen.init_status;
  if (seen.context_status > cu::success) return seen.context_status;
  return seen.call_status;
}

/// Another call's "not initialised" does not count: it is also what one gets before cuInit.
inline bool driver_stays_uninitialised(const evidence& seen) {
  return seen.init_status == cu::not_initialized || seen.context_status == cu::not_initialized;
}

/// Whether cuInit gave one of the statuses that many causes share.
inline bool init_failed_vaguely(const evidence& seen) {
  for (const int status :
       {cu::not_initialized, cu::no_device, cu::invalid_device, cu::operating_system,
        cu::not_permitted, cu::not_supported, cu::unknown}) {
    if (seen.init_status == status) return true;
  }
  return false;
}

inline bool has_node(const evidence& seen, os::node_role role) {
  for (const os::device_node& node : seen.nodes) {
    if (node.role == role && node.state != os::node_state::missing) return true;
  }
  return false;
}

inline bool is_wsl(const evidence& seen) { return has_node(seen, os::node_role::wsl); }

inline bool is_tegra(const evidence& seen) { return has_node(seen, os::node_role::tegra); }

/// WSL and Tegra reach the GPU by other means than the nvidia module and its nodes.
inline bool uses_nvidia_module(const evidence& seen) {
  return seen.has_kernel_modules && !is_wsl(seen) && !is_tegra(seen);
}

/// /dev/nvidiactl does not count: the driver makes it even where there is no GPU.
inline bool has_gpu_node(const evidence& seen) {
  return has_node(seen, os::node_role::gpu) || is_tegra(seen) || is_wsl(seen);
}

/// CUDA's devices, or NVML's where it has none.
inline const vector<gpu_state>& known_gpus(const evidence& seen) {
  return seen.devices.empty() ? seen.installed : seen.devices;
}

/// Null where it is not known.
inline const gpu_state* device_in_use(const evidence& seen) {
  const auto index = static_cast<std::size_t>(seen.current_device);
  if (index < seen.devices.size()) return &seen.devices[index];
  // With one GPU there is no doubt which CUDA would have used.
  if (seen.devices.empty() && seen.installed.size() == 1) return &seen.installed.front();
  return nullptr;
}

inline std::vector<device> devices_of(const evidence& seen) {
  std::vector<device> devices;
  fill_each(devices, seen.devices);
  return devices;
}

CULOAD_END_DETAIL
