// Gathers evidence from the driver, NVML and the system. It never makes or retains a context,
// allocates device memory, synchronises or fails: what it cannot learn stays unknown.
#pragma once

#include <cuload/detail/load/loader.hpp>
#include <cuload/detail/resolve/planner.hpp>
#include "nvml_survey.hpp"

CULOAD_BEGIN_DETAIL

inline constexpr loader_functions os_loader = functions_of<system_loader>();

inline process_view view_of(const loader_functions& loader) {
  process_view view = {loader.mapped(), {}};
  for (const auto* node = loaded_libraries.first(); node; node = node->next)
    view.confirmed.push_back(node->value.info());
  return view;
}

struct driver_part {
  exported code = {nullptr, &os::find_symbol};
  library_info info;
  std::string stub;
  std::string problem;
};

/// The driver or NVML: the copy that the process holds, else the first real one.
inline driver_part open_driver_part(const char* name, const search_path& paths) {
  driver_part part;
  request_data asked;
  asked.items.push_back({name, "", "", {}, {}, false});
  const search_result found = planner(paths, asked, view_of(os_loader)).take();
  if (found.refused) return part;
  if (found.stuck) {
    const dead_end& stuck = *found.stuck;
    if (stuck.why == reason::stub || (stuck.held && contains(stuck.sentence, "link-time stub")))
      part.stub = stuck.path;
    if (part.stub.empty() && stuck.why) part.problem = stuck.sentence;
    return part;
  }
  const load_result loaded = plan_loader(*found.data, os_loader).take();
  if (loaded.problem)
    part.problem = cat({loaded.problem->library.path, " ", loaded.problem->detail});
  for (const loaded_library& library : loaded.libraries) {
    if (library.name() != name) continue;
    part.info = library.info();
    part.code.handle = access::data(library)->handle;
  }
  return part;
}

/// The device of this thread's context; -1 if it has none.
inline int current_device(const exported& driver) {
  int index = -1;
  return driver.call("cuCtxGetDevice", &index) == cu::success ? index : -1;
}

inline std::string uuid_text(const cu::uuid& id) {
  std::string text = "GPU";
  for (unsigned i = 0; i < 16; ++i)
    text.append(i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "").append(hex(id.bytes[i], 2));
  return text;
}

inline gpu_state survey_device(const exported& driver, const nvml_session& nvml, int index,
                               evidence& found) {
  gpu_state gpu;
  gpu.index = index;
  int handle = index;
  driver.call("cuDeviceGet", &handle, index);
  const auto attribute = [&](cu::attribute which) {
    int value = -1;
    return driver.call("cuDeviceGetAttribute", &value, static_cast<int>(which), handle) ==
                   cu::success
               ? value
               : -1;
  };
  char name[257] = {};
  char pci_id[33] = {};
  cu::uuid id = {};
  std::size_t free = 0;
  std::size_t total = 0;
  unsigned flags = 0;
  int active = 0;
  if (driver.call("cuDeviceGetName", &name[0], 256, handle) == cu::success) gpu.name = name;
  if (driver.call("cuDeviceGetUuid_v2", &id, handle) == cu::success ||
      driver.call("cuDeviceGetUuid", &id, handle) == cu::success)
    gpu.uuid = uuid_text(id);
  if (driver.call("cuDeviceTotalMem_v2", &total, handle) == cu::success) gpu.memory.total = total;
  if (driver.call("cuDevicePrimaryCtxGetState", handle, &flags, &active) == cu::success)
    gpu.has_context = active != 0;
  driver.call("cuDeviceGetPCIBusId", &pci_id[0], 32, handle);
  gpu.capability = version{attribute(cu::capability_major), attribute(cu::capability_minor)};
  gpu.compute_mode = (std::max)(attribute(cu::compute_mode), 0);
  gpu.memory.shared_with_host = attribute(cu::integrated) == 1;
  if (index == found.current && found.context_status == cu::success &&
      current_device(driver) == index &&
      driver.call("cuMemGetInfo_v2", &free, &total) == cu::success) {
    gpu.has_context = true;
    gpu.memory.free = free;
    gpu.memory.total = total;
  }
  nvml.describe(gpu, pci_id);
  // An integrated GPU draws on the host's memory, of which the kernel can free its caches.
  if (gpu.memory.shared_with_host && found.host.available)
    gpu.memory.free = (std::max)(gpu.memory.free.value_or(0), *found.host.available);
  return gpu;
}

/// The host's part alone, which loads nothing.
inline evidence survey_host() {
  evidence found;
  found.host = os::read_host_memory();
  found.nodes = os::device_nodes();
  found.address_sanitizer = os::has_address_sanitizer();
  found.visible_devices = os::variable("CUDA_VISIBLE_DEVICES");
  found.driver.kernel_module = os::kernel_module_version();
  return found;
}

/// `named` is the device to report on where no context is current; negative for device 0.
inline evidence survey(const search_path& paths, int named = -1) {
  const driver_part driver = open_driver_part("driver", paths);
  const int init_status = driver.code.call("cuInit", 0U);
  evidence found = survey_host();  // after cuInit, which may load the module and make the nodes
  found.init_status = init_status;
  found.stub = init_status == cu::stub_library ? driver.info.path : driver.stub;
  found.driver_problem = driver.problem;
  found.driver.path = driver.info.path;
  found.driver.version = driver.info.version;
  int number = 0;
  if (driver.code.call("cuDriverGetVersion", &number) == cu::success && number > 0)
    found.driver.cuda = version{number / 1000, number % 1000 / 10};

  const driver_part management = open_driver_part("nvml", paths);
  const nvml_session nvml(management.code);
  found.nvml_status = nvml.status();
  found.nvml_version = management.info.version;
  if (!found.driver.kernel_module.known()) found.driver.kernel_module = nvml.driver_version();

  const bool started = init_status == cu::success;
  int count = 0;
  const int counted = started ? driver.code.call("cuDeviceGetCount", &count) : init_status;
  if (counted != cu::success) count = 0;
  const int current = started ? current_device(driver.code) : -1;
  found.current = current >= 0 ? current : (std::max)(named, 0);
  std::size_t sizes[2] = {};
  const int query = started ? driver.code.call("cuMemGetInfo_v2", &sizes[0], &sizes[1]) : -1;
  if (query != cu::invalid_context) found.context_status = query;
  // Any call may give the error of earlier work.
  if (catalog::is_sticky(counted)) found.context_status = counted;
  for (int index = 0; index < count && index < 1024; ++index)
    found.devices.push_back(survey_device(driver.code, nvml, index, found));
  if (found.devices.empty()) found.installed = nvml.installed();
  return found;
}

CULOAD_END_DETAIL
