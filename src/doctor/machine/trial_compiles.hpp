// What follows from a compile that was seen to fail: that of one small kernel, or an import's own.
#pragma once

#include "compiler_checks.hpp"
#include "doctor/packages/build_toolkit.hpp"
#include "doctor/programs/unasked_packages.hpp"

CULOAD_BEGIN_DETAIL

/// Triton links its first module with -lcuda, and a container may have only libcuda.so.1.
inline optional<advised_warning> explain_by_driver_link(search_context& search, const program& user,
                                                        const string& error) {
  const string link = catalog::named(catalog::driver()).base;
  const library_file* driver = first_copy_from(search, catalog::identify(driver_soname()),
                                               {source::loader_path, source::system});
  // In the linker's words, or in Triton's.
  const bool misses_link = contains(error, "-lcuda") || contains(error, link + " ");
  if (!driver || !misses_link) return std::nullopt;
  if (os::identify(os::join(driver->directory(), link))) {
    return advised_warning{user.name,
                           remark("its first compile will fail: it does not look for {library} in "
                                  "{file}, which ld.so.cache leaves out")
                               .with_library(link)
                               .with_file(driver->directory()),
                           fix(fix_action::add_to_loader_cache, {driver->directory()})};
  }
  const problem lack =
      lack_of_driver_link("", driver->path)
          .saying(
              "its first compile will fail: it needs {library}, and there is only {other_file}");
  return advised_warning{user.name, lack, fixes_for_program_file(search, user, lack).front()};
}

/// CuPy takes the headers of the toolkit that it finds, and only then those of a wheel.
inline fix fix_for_headers(search_context& search, const program_verdict& judged) {
  const program& user = judged.predicted->user;
  const component_terms terms = {user.cuda, /*lenient=*/false, judged.libraries};
  const found_library* nvrtc = terms.find(catalog::nvrtc());
  if (!nvrtc || !nvrtc->version.known()) return fix(fix_action::name_toolkit_of_nvrtc);
  const string release = cat({major_and_minor(nvrtc->version), ".*"});
  if (user.is_from_conda) {
    return by(packaging_for(search, user).for_conda,
              fix(fix_action::conda_install, {"", "cuda-cudart-dev=" + release}));
  }
  fix install = install_for(
      search, user, {cat({catalog::package_for(catalog::runtime(), user.cuda), "==", release})});
  const string toolkit = os::variable("CUDA_PATH").value_or(toolkit_for_builds(search, user));
  if (toolkit.empty()) return install;
  // The variable may be how it finds its libraries.
  const auto is_of_toolkit = [&](const found_library& library) {
    return starts_with(os::real_path(library.path), os::real_path(toolkit) + '/');
  };
  if (any_of(judged.libraries, is_of_toolkit)) return fix(fix_action::name_toolkit_of_nvrtc);
  const string libraries = os::join(user.site, wheel_directory_of(catalog::runtime(), user.cuda));
  return install.followed_by(assign_variable("CUDA_PATH", os::parent(libraries)));
}

/// Either its NVRTC is older than the GPU, or the framework itself is.
inline advised_problem explain_unknown_device(search_context& search, const program_verdict& judged,
                                              const compile_trial& trial) {
  const program& user = judged.predicted->user;
  const version needed = catalog::builder_for(trial.unknown_architecture).oldest;
  const component_terms terms = {user.cuda, /*lenient=*/false, judged.libraries};
  const found_library* nvrtc = terms.find(catalog::nvrtc());
  problem what = problem(problem_kind::failed_when_run)
                     .saying("this release is older than the GPU: {found}")
                     .with_found(trial.error);
  if (nvrtc && is_known_to_be_older(nvrtc->version, needed)) {
    fix update = fix_for_old_nvrtc(search, user, *nvrtc, needed);
    // It takes a wheel's headers only if they are of its NVRTC's release.
    const string headers = catalog::package_for(catalog::runtime(), user.cuda);
    if (takes_requirements(update.action) && installed_wheel(search, headers))
      update.with_arguments(strings{cat({headers, ">=", needed})});
    return {what.saying("its NVRTC, {file}, is of CUDA {expected}, so {found}")
                .with_file(nvrtc->path)
                .with_expected(major_and_minor(nvrtc->version)),
            {update}};
  }
  const fix upgrade =
      user.wheel && !user.is_from_conda
          ? install_for(search, user, {cat({canonical_name(user.wheel->name), ">", user.release})})
          : fix(fix_action::use_build_for_device, {user.name, needed});
  return {what, {upgrade}};
}

/// Empty unless the trial itself has found what is at fault.
inline optional<fix> fix_for_known_fault(search_context& search, const compile_trial& trial) {
  if (!trial.cache_variable.empty()) return fix(fix_action::move_cache, {trial.cache_variable});
  if (!trial.wrong_variable.empty()) return assign_variable(trial.wrong_variable, "");
  if (trial.cxx_runtime.empty()) return std::nullopt;
  return fix_for_old_runtime(
      search,
      problem(problem_kind::cxx_runtime_too_old).with_file(os::real_path(trial.cxx_runtime)));
}

inline fix fix_for_compiler(const program& user, const evidence& seen) {
  const catalog::compiler_row& row = *user.compiler;
  if (row.runs_nvcc) return fix(fix_action::use_compilers_that_suit);
  if (row.calls_nvvm) return fix(fix_action::install_nvvm, {seen.driver.cuda});
  return !row.assembler_variable.empty() && os::variable(row.assembler_variable)
             ? assign_variable(row.assembler_variable, "")
             : fix(fix_action::mend_or_replace, {user.name});
}

/// As KeOps, which compiles in its import, prints the error, and goes on. A framework is asked.
inline void check_printed_fault(const program_verdict& judged, const evidence& seen,
                                vector<advised_warning>& warnings) {
  const predicted_program& predicted = *judged.predicted;
  const auto is_of_it = [&](const advised_warning& other) {
    return other.program == predicted.user.name;
  };
  if (!predicted.import || predicted.import->printed_fault.empty() || predicted.user.framework ||
      seen.devices.empty() || judged.has_problem() || any_of(warnings, is_of_it))
    return;
  warnings.push_back({predicted.user.name,
                      remark("its import goes on after printing: {found}")
                          .with_found(predicted.import->printed_fault),
                      fix(fix_action::mend_printed_fault)});
}

/// CuPy compiles even `x + 1`, so for a framework a failed trial is a problem. For any other
/// package it is a warning.
inline void judge_trial(const program_list& list, program_verdict& judged, const evidence& seen,
                        vector<advised_warning>& warnings) {
  search_context& search = list.world->search;
  const predicted_program& predicted = *judged.predicted;
  const program& user = predicted.user;
  const import_result* result = predicted.nvcc_trial ? predicted.nvcc_trial : predicted.import;
  if (!result || result->trial.error.empty() || judged.has_problem()) return;
  const string error = result->trial.error;
  const problem failure = problem(problem_kind::failed_when_run)
                              .saying("its first compile will fail: {found}")
                              .with_found(error);
  const optional<fix> known = fix_for_known_fault(search, result->trial);
  // A cache that cannot be written may have all the kernels that the program needs.
  if (user.framework && known) return warnings.push_back({user.name, failure, *known});
  if (user.framework) {
    warnings.remove_if([&](const advised_warning& other) { return other.program == user.name; });
    if (!judged.is_named && user.wheel && !extra_that_brought(list, user).empty())
      return warnings.push_back({user.name, failure, fix(fix_action::judge_by_name, {user.name})});
    if (result->trial.unknown_architecture != 0)
      return judged.problems.push_back(explain_unknown_device(search, judged, result->trial));
    return judged.problems.push_back({failure, {fix_for_headers(search, judged)}});
  }
  if (!user.compiler) return;
  if (const auto link = explain_by_driver_link(search, user, error))
    return warnings.push_back(*link);
  // The checks of the tools name a cause more plainly than a compiler does.
  const auto names_cause = [&](const advised_warning& other) {
    return other.program == user.name && !other.spares_trial;
  };
  if (known || none_of(warnings, names_cause))
    warnings.push_back({user.name, failure, known.value_or(fix_for_compiler(user, seen))});
}

CULOAD_END_DETAIL
