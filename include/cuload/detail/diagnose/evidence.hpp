// All that a diagnosis goes by. survey.hpp gathers it, and the rules of causes.hpp read it.
#pragma once

#include <cuload/detail/catalog/statuses.hpp>
#include <cuload/detail/failures/problem.hpp>
#include <cuload/machine.hpp>

#include "code_assessment.hpp"
#include "nvidia_api.hpp"

CULOAD_BEGIN_DETAIL

/// In place of a status, for a function that is absent or was not called.
inline constexpr int not_called = -1;

struct gpu_state : device {
  int compute_mode = cu::default_mode;
  bool has_context = false;  ///< Of this process.
  bool mig_enabled = false;
  std::vector<process_memory> other_contexts;  ///< The other processes that compute on it.
};

/// What needs the GPU.
enum class client_kind { library, this_program, binary, chosen_set };

struct gpu_client {
  client_kind kind = client_kind::this_program;
  std::string name;  ///< A library's catalog name, or a binary's path.
  version cuda;      ///< The release that it was built for.
};

struct evidence {
  driver_info driver;
  std::string driver_stub;          ///< The path of a stub that stands where the driver should.
  maybe_problem driver_problem;     ///< Why a driver that exists could not be used.
  int init_status = not_called;     ///< Of cuInit.
  int context_status = not_called;  ///< Of a query on the current context, if there is one.
  int nvml_status = not_called;

  std::vector<gpu_state> devices;    ///< CUDA's.
  std::vector<gpu_state> installed;  ///< NVML's, where CUDA has none.
  int current_device = 0;

  std::optional<std::string> visible_devices;  ///< The value of CUDA_VISIBLE_DEVICES.
  std::vector<os::device_node> nodes;
  os::host_memory host;
  bool has_kernel_modules = os::has_kernel_modules;
  bool address_sanitizer = false;

  gpu_client client;
  std::optional<code_assessment> client_code;                   ///< On the device in use.
  catalog::meaning status_meaning = catalog::meaning::nothing;  ///< Of the call that failed.
  std::size_t live_handles = 0;
};

inline bool cuda_started(const evidence& seen) { return seen.init_status == cu::success; }

/// Null where it is not known.
inline const gpu_state* device_in_use(const evidence& seen) {
  const auto index = static_cast<std::size_t>(seen.current_device);
  if (index < seen.devices.size()) return &seen.devices[index];
  // With one GPU there is no doubt which CUDA would have used.
  if (seen.devices.empty() && seen.installed.size() == 1) return &seen.installed.front();
  return nullptr;
}

/// CUDA's devices, with only their public fields.
inline std::vector<device> devices_of(const evidence& seen) {
  return {seen.devices.begin(), seen.devices.end()};
}

CULOAD_END_DETAIL
