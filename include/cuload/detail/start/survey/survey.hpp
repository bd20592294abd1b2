// Gathers evidence from the driver, NVML and the system. It never makes or retains a context,
// allocates device memory, synchronises or fails: what it cannot read stays unknown.
#pragma once

#include "driver.hpp"
#include "driver_copies.hpp"
#include "loaded_libraries.hpp"
#include "nvml.hpp"

CULOAD_BEGIN_DETAIL

inline mps_pipe read_mps_pipe() {
  mps_pipe pipe;
  pipe.directory = os::variable("CUDA_MPS_PIPE_DIRECTORY").value_or("/tmp/nvidia-mps");
  pipe.owner = os::file_owner(os::join(pipe.directory, "control"));
  pipe.is_of_other_user = pipe.owner && *pipe.owner != os::user_id();
  return pipe;
}

/// The host's part alone, which loads nothing.
inline evidence survey_host() {
  evidence seen;
  seen.host = os::read_host_memory();
  seen.nodes = os::device_nodes();
  seen.address_sanitizer = os::has_address_sanitizer();
  seen.visible_devices = os::variable("CUDA_VISIBLE_DEVICES");
  seen.capabilities = os::variable("NVIDIA_DRIVER_CAPABILITIES");
  seen.where = read_surroundings();
  seen.mps = read_mps_pipe();
  seen.driver.kernel_module = os::kernel_module_version();
  return seen;
}

/// Needs `seen.init_status`.
inline void record_driver(const driver_library& driver, evidence& seen) {
  seen.driver.path = driver.info.path;
  seen.driver.version = driver.info.version;
  seen.driver.cuda = read_driver_cuda(driver.code);
  seen.other_drivers = find_other_drivers(driver.info.path);
  seen.driver_is_compat = is_compat_directory(os::parent(os::real_path(driver.info.path)));
  if (seen.init_status == cu::stub_library) {
    seen.driver_stub = driver.info.path;
  } else if (driver.problem && driver.problem->kind == problem_kind::link_stub) {
    seen.driver_stub = driver.problem->file;
  } else {
    seen.driver_problem = driver.problem;
  }
}

inline gpu_state survey_device(const exported& driver, const nvml_session& nvml, int index,
                               const evidence& seen) {
  int device = index;
  driver.call("cuDeviceGet", &device, index);
  gpu_state gpu = read_device(driver, device);
  gpu.index = index;
  if (seen.context_status == cu::success && read_current_device(driver) == index) {
    add_context_memory(driver, gpu);
  }
  add_nvml_usage(nvml, read_device_text(driver, "cuDeviceGetPCIBusId", device), gpu);
  // An integrated GPU draws on the host's memory, of which the kernel can free its caches.
  if (gpu.memory.shared_with_host && seen.host.available) {
    gpu.free_by_driver = gpu.memory.free;
    gpu.memory.free = (std::max)(gpu.memory.free.value_or(0), *seen.host.available);
  }
  return gpu;
}

/// Any call may give the error of earlier work on the context.
inline void record_if_sticky(int status, evidence& seen) {
  if (catalog::is_sticky(status)) seen.context_status = status;
}

/// For a process in which cuInit has succeeded.
inline void survey_devices(const exported& driver, const nvml_session& nvml, evidence& seen) {
  int count = 0;
  const int count_status = driver.call("cuDeviceGetCount", &count);
  seen.context_status = read_context_status(driver);
  record_if_sticky(count_status, seen);
  if (count_status != cu::success) return;
  for (int index = 0; index < count && index < most_devices; ++index) {
    seen.devices.push_back(survey_device(driver, nvml, index, seen));
  }
}

/// What a working machine is spared: opening a node may wake a GPU.
inline void survey_failed_init(evidence& seen) {
  for (os::device_node& node : seen.nodes) os::try_node(node);
  seen.kernel = os::read_kernel_state();
}

/// A framework may have started CUDA in the parent, so only the system can tell of a fork.
inline os::inheritance read_driver_origin() {
  return os::library_inheritance(cat({text_before(driver_soname(), '.'), "."}));
}

struct device_to_report {
  int index = 0;          // 0 if it is negative
  bool is_named = false;  // if not, it yields to the device of the thread's context
};

inline evidence survey(const search_path& paths, device_to_report device = {}) {
  const bool had_driver = is_in_process(driver_soname());
  const driver_library driver = open_driver_library(catalog::driver(), paths);
  const int init_status = driver.code.call("cuInit", 0U);
  evidence seen = survey_host();  // after cuInit, which may load the module and make the nodes
  seen.init_status = init_status;
  seen.current_device = (std::max)(device.index, 0);
  if (cuda_started(seen) && !device.is_named)
    seen.current_device = read_current_device(driver.code).value_or(seen.current_device);
  record_if_sticky(init_status, seen);
  record_driver(driver, seen);
  if (init_failed(seen)) survey_failed_init(seen);

  const nvml_session nvml(open_driver_library(catalog::nvml(), paths).code);
  seen.nvml_status = nvml.status();
  if (!seen.driver.kernel_module.known()) {
    seen.driver.kernel_module = read_kernel_module_version(nvml);
  }

  if (cuda_started(seen)) survey_devices(driver.code, nvml, seen);
  if (seen.devices.empty()) seen.installed = read_installed_gpus(nvml);
  if (init_status == cu::system_not_ready) seen.awaits_attestation = awaits_attestation(nvml);
  if (had_driver && driver_stays_uninitialised(seen)) seen.driver_origin = read_driver_origin();
  return seen;
}

/// NVIDIA's libraries open the driver by name, so where the system loader looks counts too.
inline search_path paths_to_driver(search_path paths) {
  for (const source from : {source::loader_path, source::system}) {
    access::data(paths).push_back({from, {}, nullptr});
  }
  return paths;
}

CULOAD_END_DETAIL
