// All that a diagnosis goes by. survey.hpp gathers it, and causes.hpp judges it.
#pragma once

#include <cuload/detail/catalog/statuses.hpp>
#include <cuload/detail/os/types.hpp>
#include <cuload/device_code.hpp>
#include <cuload/machine.hpp>
#include "nvidia_api.hpp"

CULOAD_BEGIN_DETAIL

struct gpu_state : device {
  int compute_mode = 0;
  bool has_context = false;  // this process's
  bool mig_enabled = false;
  std::vector<process_memory> computing;  // the other processes that have a context on it
};

struct evidence {
  driver_info driver;
  std::string stub;            // the path of a stub that stands where the driver should
  std::string driver_problem;  // why a driver that exists could not be used
  int init_status = -1;        // cuInit's; -1 if it was not called
  int context_status = -1;     // of a query on the current context; -1 if there is none
  int nvml_status = -1;
  version nvml_version;

  std::vector<gpu_state> devices;    // CUDA's
  std::vector<gpu_state> installed;  // NVML's, where CUDA has none
  int current = 0;

  std::optional<std::string> visible_devices;
  std::vector<os::device_node> nodes;
  os::host_memory host;
  bool address_sanitizer = false;

  // Of the call that failed, if one did.
  std::string library;  // its title
  version library_cuda;
  std::string status_name;
  catalog::meaning status_meaning = catalog::meaning::nothing;
  code_verdict library_code;
  std::size_t live_handles = 0;

  [[nodiscard]] bool says(catalog::meaning what) const { return status_meaning == what; }

  [[nodiscard]] const gpu_state* in_use() const {
    const auto index = static_cast<std::size_t>(current);
    if (index < devices.size()) return &devices[index];
    // With one GPU there is no doubt which CUDA would have used.
    return devices.empty() && installed.size() == 1 ? installed.data() : nullptr;
  }
};

inline std::string status_label(string_view library, const version& release, int status) {
  const std::string name = catalog::status_name(library, release, status);
  return name.empty() ? cat({"status ", status}) : name;
}

/// "96 MiB", "7.91 GiB".
inline std::string in_units(std::uint64_t bytes) {
  if (bytes < 1U << 30U) return cat({(bytes + (1U << 19U)) >> 20U, " MiB"});
  const std::uint64_t hundredths = ((bytes >> 10U) * 100 + (1U << 19U)) >> 20U;
  return cat({hundredths / 100, hundredths % 100 < 10 ? ".0" : ".", hundredths % 100, " GiB"});
}

inline std::string describe(const process_memory& holder) {
  return cat({holder.is_self        ? "this process"
              : holder.name.empty() ? "process"
                                    : holder.name,
              " (pid ", holder.pid, ")"});
}

CULOAD_END_DETAIL
