// The phrases that a cause's sentence takes from the evidence.
#pragma once

#include <cuload/detail/device_code/text.hpp>
#include <cuload/detail/failures/text/names.hpp>
#include <cuload/detail/start/causes/device.hpp>
#include <cuload/detail/start/causes/host_memory.hpp>

#include "quantities.hpp"

CULOAD_BEGIN_DETAIL

/// A variable's value is cut to this many bytes.
inline constexpr std::size_t longest_value_shown = 200;

/// Each is empty where the evidence has nothing to say.
namespace phrases {

/// "CUDA_ERROR_NO_DEVICE (100)".
inline string driver_status(int status) {
  const string name(catalog::status_name(catalog::driver().name, {}, status));
  return cat({name_or_number(name, status), " (", status, ")"});
}

inline string init_status(const evidence& seen) {
  return "cuInit gives " + driver_status(seen.init_status);
}

inline string driver_error(const evidence& seen) {
  if (init_failed(seen)) return init_status(seen);
  return "the driver gives " + driver_status(detail::driver_error(seen));
}

/// "NVML_ERROR_GPU_IS_LOST (15)", for "15".
inline string nvml_status(string_view number) {
  const int status = static_cast<int>(leading_number(number));
  const string name(catalog::status_name(catalog::nvml().name, {}, status));
  return cat({name_or_number(name, status), " (", status, ")"});
}

inline string scheduler(const evidence& seen) {
  if (!seen.where.scheduler) return {};
  return seen.where.scheduler->name;
}

inline string context_status(const evidence& seen) { return driver_status(seen.context_status); }

inline string driver_versions(const evidence& seen) {
  const found_driver& driver = seen.driver;
  string text = cat({"the driver's library ", driver.path, " is ", driver.version});
  if (driver.cuda.known()) text += cat({" (CUDA ", driver.cuda, ")"});
  return cat({text, ", and the loaded kernel module is ", driver.kernel_module});
}

inline string client(const evidence& seen) {
  switch (seen.client.kind) {
    case client_kind::library: return title(seen.client.name);
    case client_kind::this_program: return "this program";
    case client_kind::chosen_set: return "the set that would load";
    case client_kind::binary: break;
  }
  return seen.client.name;
}

inline string code_reason(const evidence& seen) {
  if (!seen.client_code) return {};
  return describe(*seen.client_code);
}

inline string visible_devices(const evidence& seen) {
  if (!seen.visible_devices) return {};
  const string_view value = *seen.visible_devices;
  return cat({"CUDA_VISIBLE_DEVICES is \"", value.substr(0, longest_value_shown), "\""});
}

inline string installed(const evidence& seen) {
  if (seen.installed.empty()) return {};
  return cat({seen.installed.size()});
}

inline string device_index(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (!gpu) return {};
  return cat({gpu->index});
}

inline string device_model(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (!gpu) return "this device";
  return cat({"the ", gpu->name, " (", gpu->capability, ")"});
}

inline string device_owner(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (!gpu || !causes::exclusive_owner(*gpu, seen)) return {};
  return describe(*causes::exclusive_owner(*gpu, seen));
}

/// "96 MiB of 8.00 GiB".
inline string device_room(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (!gpu) return {};
  return cat({amount(gpu->memory.free), " of ", in_units(gpu->memory.total.value_or(0))});
}

inline string host_room(const evidence& seen) {
  const os::host_memory& host = seen.host;
  if (causes::is_limited_by_container(host)) {
    return cat({in_units(causes::memory_left(host)), " is left of the container's ",
                amount(host.container_limit)});
  }
  if (!host.available) return "an unknown amount is available";
  return cat({in_units(*host.available), " is available"});
}

inline string page_cache(const evidence& seen) { return amount(seen.host.page_cache); }

inline string tmpfs(const evidence& seen) { return amount(seen.host.container_tmpfs); }

/// Without a context the driver has no figure, and the kernel's stands in for it.
inline string unused_memory(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (gpu && gpu->free_by_driver)
    return cat({"the driver sees only ", amount(gpu->free_by_driver), " free"});
  return cat({"only ", amount(seen.host.unused), " is unused"});
}

inline string address_limit(const evidence& seen) {
  if (!seen.host.address_space_limit) return {};
  return in_units(*seen.host.address_space_limit);
}

}  // namespace phrases

struct evidence_slot {
  string_view name;
  string (*text)(const evidence&);
};

inline constexpr evidence_slot evidence_slots[] = {
    {"init_status", phrases::init_status},
    {"context_status", phrases::context_status},
    {"driver_versions", phrases::driver_versions},
    {"client", phrases::client},
    {"code_reason", phrases::code_reason},
    {"visible_devices", phrases::visible_devices},
    {"installed", phrases::installed},
    {"device_index", phrases::device_index},
    {"device_model", phrases::device_model},
    {"device_owner", phrases::device_owner},
    {"device_room", phrases::device_room},
    {"host_room", phrases::host_room},
    {"driver_error", phrases::driver_error},
    {"scheduler", phrases::scheduler},
    {"page_cache", phrases::page_cache},
    {"tmpfs", phrases::tmpfs},
    {"unused_memory", phrases::unused_memory},
    {"address_limit", phrases::address_limit},
};

CULOAD_END_DETAIL
