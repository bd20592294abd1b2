// The doctor's second half: the driver, the devices, and whether they run what would be loaded.
// The public `doctor_report` is both halves in words.
#pragma once

#include "causes.hpp"
#include "conflicts.hpp"
#include "device_code.hpp"
#include "doctor_plan.hpp"
#include "hook_state.hpp"
#include "survey.hpp"

CULOAD_BEGIN_DETAIL

enum class driver_use { asked, not_asked };

/// A device that some of the chosen libraries have no code for.
struct unsupported_model {
  device gpu;
  std::vector<library_info> libraries;
  std::optional<fix> advice;  ///< For the first of them.
};

/// The device code of the binary that the request names.
struct binary_examination {
  std::string path;
  maybe_problem unreadable;
  code_listing contents;
  version cuda;                            ///< That built it, going by its PTX.
  std::vector<code_assessment> by_device;  ///< In the order of the evidence's devices.
};

struct setting {
  std::string name;
  std::string value;
};

struct examination {
  driver_use driver = driver_use::asked;
  evidence seen;
  conclusion concluded;
  memory_state memory;
  version glibc;
  std::vector<setting> variables;
  std::vector<unsupported_model> unsupported;
  std::optional<binary_examination> binary;
  std::vector<problem> conflicts;
};

/// With cuload's own, the variables that bear on what is found and on what the driver does.
inline constexpr string_view relevant_variables =
    "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_HOME CUDA_PATH CUDNN_PATH CUDNN_LIB_CONFIG "
    "CUDA_FORCE_PTX_JIT CUDA_DISABLE_PTX_JIT CUDA_FORCE_JIT CUDA_DISABLE_JIT CUDA_MODULE_LOADING "
    "NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES LD_LIBRARY_PATH LD_PRELOAD "
    "CONDA_PREFIX VIRTUAL_ENV PYTHONPATH";

inline std::vector<setting> read_relevant_variables() {
  strings names = os::variable_names("CULOAD_");
  for (const string_view name : split(relevant_variables, " ")) names.emplace_back(name);
  std::vector<setting> settings;
  for (const std::string& name : names) {
    if (const std::optional<std::string> value = os::variable(name)) {
      settings.push_back({name, *value});
    }
  }
  return settings;
}

inline unsupported_model find_libraries_without_code(const resolution& chosen, const device& gpu,
                                                     const version& driver_cuda) {
  unsupported_model model;
  model.gpu = gpu;
  for (const auto& planned : chosen.files) {
    if (!planned.name.entry->runs_kernels) continue;
    inventory file;
    if (read_inventory(planned.info.path, file).has_value()) continue;
    const code_assessment code = assess_code(file, gpu.capability, driver_cuda);
    if (!cannot_run(code)) continue;
    if (!model.advice) model.advice = code.advice;
    model.libraries.push_back(planned.info);
  }
  return model;
}

/// One device stands for all of its capability.
inline std::vector<unsupported_model> find_unsupported_models(const resolution& chosen,
                                                              const evidence& seen) {
  std::vector<unsupported_model> models;
  strings capabilities;
  for (const device& gpu : seen.devices) {
    if (contains(capabilities, gpu.capability.str())) continue;
    capabilities.push_back(gpu.capability.str());
    unsupported_model model = find_libraries_without_code(chosen, gpu, seen.driver.cuda);
    if (!model.libraries.empty()) models.push_back(std::move(model));
  }
  return models;
}

inline binary_examination examine_binary(const std::string& path, const evidence& seen) {
  binary_examination binary;
  binary.path = os::absolute(path);
  inventory file;
  binary.unreadable = read_inventory(binary.path, file);
  if (binary.unreadable) return binary;
  binary.contents = list_code(targets_with_code(file.code));
  binary.cuda = cuda_that_built(binary.contents);
  for (const device& gpu : seen.devices) {
    binary.by_device.push_back(assess_code(file, gpu.capability, seen.driver.cuda));
  }
  return binary;
}

/// What the driver has to be new enough for.
inline gpu_client client_for_doctor(const resolution& chosen, const examination& examined,
                                    const std::string& binary_path) {
  if (!chosen.error && chosen.cuda != 0) return {client_kind::chosen_set, "", version{chosen.cuda}};
  gpu_client client = {client_kind::binary, binary_path, {}};
  if (examined.binary) client.cuda = examined.binary->cuda;
  return client;
}

/// Whether the conclusion is a problem to report.
inline bool machine_has_problem(const examination& examined) {
  if (examined.driver == driver_use::not_asked) return false;
  return examined.concluded.cause != cause::unknown || !cuda_started(examined.seen);
}

/// `binary_path` is empty where the request names no binary.
inline examination examine_machine(const search_path& paths, const doctor_plan& planned,
                                   const std::string& binary_path, driver_use driver) {
  examination examined;
  examined.driver = driver;
  evidence& seen = examined.seen;
  seen = driver == driver_use::asked ? survey(paths) : survey_host();
  if (!binary_path.empty()) examined.binary = examine_binary(binary_path, seen);
  seen.client = client_for_doctor(planned.chosen, examined, binary_path);
  examined.concluded = diagnose(seen);
  if (!planned.chosen.error) examined.unsupported = find_unsupported_models(planned.chosen, seen);

  examined.conflicts = find_conflicts(planned.surveyed);
  if (seen.nvml_status == nv::version_mismatch &&
      examined.concluded.cause != cause::driver_mismatch) {
    examined.conflicts.emplace_back(problem_kind::nvml_unlike_kernel_module);
  }
  examined.memory = memory_of(seen);
  examined.glibc = os::glibc_version();
  examined.variables = read_relevant_variables();
  return examined;
}

CULOAD_END_DETAIL
