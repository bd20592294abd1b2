// The doctor's second half: the driver, the devices, and whether they run what would be loaded.
// The public `doctor_report` is both halves in words.
#pragma once

#include <cuload/detail/start/causes/rules.hpp>
#include <cuload/detail/start/hook_state.hpp>
#include <cuload/detail/start/survey/survey.hpp>

#include "compiling_packages.hpp"
#include "conflicts.hpp"
#include "doctor/verdicts/failed_command.hpp"
#include "doctor/verdicts/hidden_devices.hpp"
#include "doctor/verdicts/hidden_packages.hpp"
#include "doctor/verdicts/tried_fixes.hpp"
#include "doctor/verdicts/tried_imports.hpp"
#include "doctor/wheel/support.hpp"
#include "numpy_interface.hpp"
#include "plan.hpp"
#include "trial_compiles.hpp"

CULOAD_BEGIN_DETAIL

struct setting {
  string name;
  string value;
};

struct examination {
  doctor_settings options;
  string python;  // empty if there is none
  evidence seen;
  conclusion concluded;
  memory_report memory;
  version glibc;
  vector<setting> variables;
  vector<program_verdict> programs;
  optional<advised_problem> incomplete_driver;
  vector<unsupported_model> unsupported;  // by the chosen set, where there is no program
  optional<binary_examination> binary;    // the file that the request names
  vector<gpu_state> fullest;              // while a command ran, if it failed
  vector<problem> conflicts;
  vector<advised_warning> warnings;
  string support;  // of a wheel
};

/// With cuload's own, the variables that bear on what is found and on what the driver does.
inline constexpr string_view relevant_variables =
    "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_HOME CUDA_PATH CUDNN_PATH CUDNN_LIB_CONFIG "
    "CUDA_FORCE_PTX_JIT CUDA_DISABLE_PTX_JIT CUDA_FORCE_JIT CUDA_DISABLE_JIT CUDA_MODULE_LOADING "
    "NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES LD_LIBRARY_PATH LD_PRELOAD "
    "CONDA_PREFIX VIRTUAL_ENV PYTHONPATH";

inline vector<setting> read_relevant_variables() {
  strings names = os::variable_names("CULOAD_");
  for (const string_view name : split(relevant_variables, " ")) names.push_back(name);
  vector<setting> settings;
  for (const string& name : names) {
    if (const optional<string> value = os::variable(name)) {
      settings.push_back({name, *value});
    }
  }
  return settings;
}

/// What the driver has to be new enough for. Each program is compared with it by itself.
inline gpu_client client_for_doctor(const doctor_plan& planned, const examination& examined) {
  const auto has_major = [](const program_verdict& judged) {
    return judged.predicted->user.cuda != 0;
  };
  if (planned.judges_programs() && any_of(examined.programs, has_major)) return {};
  const resolution& chosen = planned.chosen;
  if (!chosen.error && chosen.cuda != 0) return {client_kind::chosen_set, "", version{chosen.cuda}};
  if (!examined.binary) return {};
  return {client_kind::binary, examined.binary->path, examined.binary->cuda};
}

inline bool asks_driver(const doctor_settings& options) {
  return options.ask_driver && options.earlier_try == driver_failure::none;
}

/// Whether the machine has no GPU, as where an image is built. A driver's libraries may be there.
inline bool lacks_gpu(const examination& examined) {
  const evidence& seen = examined.seen;
  const cause found = examined.concluded.cause;
  if (found == cause::no_driver || found == cause::no_device) return true;
  const bool has_trace =
      !seen.devices.empty() || !seen.installed.empty() || seen.driver.kernel_module.known();
  return !has_trace && found != cause::stub_driver;
}

/// Whether the conclusion is a problem to report.
inline bool machine_has_problem(const examination& examined) {
  if (!asks_driver(examined.options)) return false;
  if (!examined.options.needs_gpu && lacks_gpu(examined)) return false;
  return examined.concluded.cause != cause::unknown || !cuda_started(examined.seen);
}

inline bool machine_is_in_order(const examination& examined) {
  const bool driver_failed = examined.options.earlier_try != driver_failure::none;
  return !machine_has_problem(examined) && !driver_failed && !examined.incomplete_driver;
}

/// Why a program with no problem of its own cannot be said to work; empty if it can.
inline optional<doubt> doubt_about(const program_verdict& judged, const examination& examined) {
  const vector<doubt>& doubts = judged.predicted->outcome.doubts;
  if (!doubts.empty()) return doubts.front();
  if (has_only_cpu_code(judged.predicted->user)) return std::nullopt;
  const doctor_settings& options = examined.options;
  if (!machine_is_in_order(examined)) {
    return doubt{remark("its libraries are in order, but the machine has a problem"),
                 fix(fix_action::fix_problems_first)};
  }
  if (!options.ask_driver && options.needs_gpu) {
    return doubt{remark("its libraries are in order, but the driver was not asked"),
                 fix(fix_action::ask_driver)};
  }
  return std::nullopt;
}

enum class program_status { ok, problem, no_cuda, unknown };

inline program_status status_of(const program_verdict& judged, const examination& examined) {
  if (judged.predicted->user.is_without_cuda && !judged.is_named) return program_status::no_cuda;
  if (judged.has_problem()) return program_status::problem;
  if (doubt_about(judged, examined)) return program_status::unknown;
  return has_only_cpu_code(judged.predicted->user) ? program_status::no_cuda : program_status::ok;
}

inline vector<found_library> libraries_in(const resolution& plan) {
  vector<found_library> libraries;
  for (const planned_file& file : plan.files) libraries.push_back(file.info);
  return libraries;
}

inline void examine_device_code(const doctor_plan& planned, examination& examined) {
  search_context& search = planned.list.world->search;
  const evidence& seen = examined.seen;
  if (!planned.named_file.empty()) examined.binary = examine_binary(planned.named_file, seen);
  for (program_verdict& judged : examined.programs) judge_on_machine(search, seen, judged);
  if (!planned.judges_programs() && !planned.chosen.error) {
    examined.unsupported = find_unsupported_models(libraries_in(planned.chosen), seen);
  }
}

/// One framework for the CPU may be meant, beside others that use the GPU. A compiler or a bare
/// library is only what an earlier build has left.
inline void check_some_framework_has_cuda(search_context& search, examination& examined) {
  const auto has_own_use_for_gpu = [](const program_verdict& judged) {
    const program& user = judged.predicted->user;
    const bool can_be_run = !user.modules.empty() || any_of(user.files, is_executable);
    const bool is_helper = user.compiler && !user.compiler->assemblers.empty();
    return judged.has_problem() || (!user.is_without_cuda && can_be_run && !is_helper);
  };
  if (examined.seen.devices.empty() || any_of(examined.programs, has_own_use_for_gpu)) return;
  for (program_verdict& judged : examined.programs) {
    const program& user = judged.predicted->user;
    if (user.is_without_cuda) judged.problems.push_back(lack_of_cuda(search, user));
  }
}

inline void examine_compilers(const doctor_plan& planned, examination& examined) {
  search_context& search = planned.list.world->search;
  vector<advised_warning>& warnings = examined.warnings;
  for (const program_verdict& judged : examined.programs)
    check_run_time_compiler(search, judged, examined.seen, warnings);
  for (const program_verdict& judged : examined.programs) {
    check_variables_for_cpu(judged.predicted->user, warnings);
    check_tools_of_compiler(search, *judged.predicted, examined.seen, warnings);
  }
  const resolution& chosen = planned.chosen;
  if (!planned.judges_programs() && !chosen.error) {
    check_nvrtc_headers(search, {chosen.cuda, /*lenient=*/false, libraries_in(chosen)}, "",
                        warnings);
  }
  check_nvcc(search, examined.programs, warnings);
}

/// The CUDA runtime starts by asking the driver for this table of private functions. A stand-in or
/// a shim may list devices and lack it, and then no framework's answer says anything of the
/// framework.
inline bool driver_serves_runtime(const search_path& paths) {
  constexpr unsigned char id[] = {0x6b, 0xd5, 0xfb, 0x6c, 0x5b, 0xf4, 0xe7, 0x4a,
                                  0x89, 0x87, 0xd9, 0x39, 0x12, 0xfd, 0x9d, 0xf9};
  const void* table = nullptr;
  const exported driver = open_driver_library(catalog::driver(), paths).code;
  return driver.call("cuGetExportTable", &table, &id[0]) == cu::success && table;
}

/// How an import ended means more once it is known whether the machine has a GPU.
inline void judge_imports(doctor_plan& planned, const examination& examined,
                          bool runtime_can_start) {
  const importer* python = examined.options.python;
  if (python) announce(examined.options, doctor_step::imports);
  for (predicted_program& predicted : planned.list.programs) {
    if (!predicted.import) continue;
    judge_import(planned.list, predicted,
                 {examined.python, planned.imports.failure, python->time_limit,
                  !examined.seen.devices.empty(), runtime_can_start});
  }
  if (python) try_imports_again({planned.list, *python, runtime_can_start});
  keep_failing_requirements(planned.list);
}

/// A command that has failed is never `ok`.
inline void examine_command(const program_list& list, const command_record& command,
                            examination& examined) {
  const optional<advised_problem> hidden =
      check_devices_named(list.world->search.directories, command, examined.seen);
  if (!command.end.is_failure()) {
    // The line may be one that did not run.
    if (hidden) examined.warnings.push_back({"", hidden->what, hidden->advice.front()});
    return;
  }
  examined.fullest = fullest_gpus(command, examined.seen);
  const auto has_problem = [](const program_verdict& judged) { return judged.has_problem(); };
  program_verdict& last = examined.programs.back();
  const observation* seen = last.predicted->seen;
  const bool has_used_cuda = !last.libraries.empty() || !last.predicted->user.files.empty() ||
                             (seen && has_failed_to_open_driver(*seen));
  if (any_of(examined.programs, has_problem) || (has_used_cuda && !machine_is_in_order(examined)))
    return;
  if (const optional<advised_problem> package = find_hidden_package(list, command))
    return last.problems.push_back(*package);
  if (const auto build = explain_failed_build(list, *last.predicted, command, examined.seen))
    return last.problems.push_back(*build);
  last.problems.push_back(
      hidden && has_used_cuda && none_of(examined.fullest, is_used_by_command)
          ? *hidden
          : explain_failed_command(command, examined.fullest, examined.seen, has_used_cuda));
}

/// The user's program may be started elsewhere, so these are only warnings.
inline void examine_working_directory(examination& examined) {
  const string directory = os::absolute(".");
  for (const program_verdict& judged : examined.programs) {
    if (const auto hidden = check_not_hidden(directory, judged.predicted->user))
      examined.warnings.push_back({"", hidden->what, hidden->advice.front()});
  }
}

/// NVIDIA's bindings are plain Python, so no file links NVML, and vLLM has a copy of them. Older
/// Jetsons have none to give.
inline optional<advised_problem> check_nvml_is_there(const program_list& list,
                                                     const evidence& seen) {
  const auto is_tegra = [](const gpu_state& gpu) {
    return catalog::is_tegra(terms_for(gpu.capability, {}).arch);
  };
  if (!os::has_kernel_modules || seen.nvml_status != not_called || any_of(seen.devices, is_tegra))
    return std::nullopt;
  const library_name nvml = catalog::identify(
      catalog::file_name(catalog::named(catalog::nvml()).base, catalog::nvml().driver_suffix));
  directory_cache& directories = list.world->search.directories;
  for (const distribution& wheel : list.installed->visible) {
    const string bindings = canonical_name(wheel.name);
    const bool has_copy =
        list.find(bindings) && !recorded_files(directories, wheel, "pynvml.py").empty();
    if (!has_copy && !has_word("nvidia-ml-py nvidia-ml-py3 pynvml", bindings)) continue;
    return advised_problem{problem(problem_kind::libraries_not_installed)
                               .saying("CUDA starts, but the driver lacks NVML, which {importer} "
                                       "and the packages that use it need")
                               .with_importer(bindings),
                           {get_part_of_driver(nvml)}};
  }
  return std::nullopt;
}

/// CUDA starts, so no rule for a failed start says this.
inline optional<advised_problem> check_nvml(const evidence& seen) {
  if (!cuda_started(seen) || seen.nvml_status != nv::version_mismatch) return std::nullopt;
  return advised_problem{
      problem(problem_kind::nvml_unlike_kernel_module)
          .saying("NVML is of another release than the kernel module[, {found}]. CUDA starts, but "
                  "nvidia-smi, NCCL and whatever else asks NVML will fail")
          .with_found(seen.driver.kernel_module),
      {fix(seen.where.container ? fix_action::use_hosts_nvml : fix_action::reload_or_reboot)}};
}

/// Where the machine's only driver is unusable, a program that comes to that file adds nothing.
inline void drop_problems_of_only_driver(examination& examined) {
  const maybe_problem& of_driver = examined.seen.driver_problem;
  if (!of_driver || of_driver->file.empty() || !machine_has_problem(examined)) return;
  for (program_verdict& judged : examined.programs) {
    judged.problems.remove_if([&](const advised_problem& advised) {
      return advised.what.kind == of_driver->kind &&
             os::real_path(advised.what.file) == os::real_path(of_driver->file);
    });
  }
}

/// Nothing is known of such a machine but its driver and its GPUs.
inline evidence evidence_for(const fleet& machines) {
  evidence seen;
  seen.driver.cuda = machines.driver_cuda;
  for (const device& gpu : machines.devices) {
    seen.devices.push_back({});
    found_device& added = seen.devices.back();
    added = {gpu.index, gpu.name, gpu.capability, "", {}};
  }
  return seen;
}

inline void examine_wheel(const doctor_plan& planned, examination& examined) {
  search_context& search = planned.list.world->search;
  const predicted_program& predicted = planned.list.programs.front();
  examined.seen = evidence_for(examined.options.fleet);
  program_verdict judged = {&predicted, {}};
  judge_on_machine(search, examined.seen, judged);
  judged.problems = planned.of_wheel;
  judged.is_from_maintainer = true;
  examined.programs.push_back(std::move(judged));
  const wheel_support support = support_of(search, predicted);
  examined.support = support.sentence;
  if (support.warning)
    examined.warnings.push_back(
        {predicted.user.name, support.warning->what, support.warning->advice.front()});
}

inline examination examine_machine(const search_path& paths, doctor_plan& planned,
                                   const doctor_settings& options) {
  examination examined;
  examined.options = options;
  examined.python = planned.list.world->environment.program;
  if (!options.wheel.empty()) {
    examine_wheel(planned, examined);
    return examined;
  }
  evidence& seen = examined.seen;
  if (asks_driver(options)) announce(options, doctor_step::driver);
  seen = asks_driver(options) ? survey(paths) : survey_host();
  const bool runtime_can_start =
      options.python && !seen.devices.empty() && driver_serves_runtime(paths);
  judge_imports(planned, examined, runtime_can_start);

  announce(options, doctor_step::device_code);
  if (options.fleet.is_given()) seen = evidence_for(options.fleet);
  const vector<predicted_program>& programs = planned.list.programs;
  examined.programs.resize(programs.size());
  for (std::size_t index = 0; index < programs.size(); ++index) {
    examined.programs[index] =
        judge_files(planned.list, programs[index], planned.has_target || planned.has_command);
  }
  examine_compilers(planned, examined);
  examine_device_code(planned, examined);
  check_some_framework_has_cuda(planned.list.world->search, examined);
  try_fixes(planned.list, seen, examined.programs);
  for (program_verdict& judged : examined.programs) {
    judge_trial(planned.list, judged, seen, examined.warnings);
    check_printed_fault(judged, seen, examined.warnings);
    check_numpy_interface(planned.list.world->search, judged, examined.warnings);
  }
  seen.client = client_for_doctor(planned, examined);
  examined.concluded = diagnose(seen);
  drop_problems_of_only_driver(examined);
  search_context& search = planned.list.world->search;
  examined.incomplete_driver = check_driver_is_whole(search, seen.driver.path);
  if (!examined.incomplete_driver) examined.incomplete_driver = check_nvml(seen);
  const bool is_of_environment =
      !planned.has_target && !planned.has_command && !planned.names_libraries;
  if (!examined.incomplete_driver && is_of_environment && cuda_started(seen))
    examined.incomplete_driver = check_nvml_is_there(planned.list, seen);
  if (options.command) {
    examine_command(planned.list, *options.command, examined);
  } else {
    examine_working_directory(examined);
  }

  examined.conflicts = find_conflicts(planned.surveyed);
  examined.memory = memory_of(seen);
  examined.glibc = os::glibc_version();
  examined.variables = read_relevant_variables();
  return examined;
}

CULOAD_END_DETAIL
