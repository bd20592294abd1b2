// What follows from a run-time compiler's failure to build one small kernel.
#pragma once

#include "compiler_checks.hpp"
#include "doctor/packages/build_toolkit.hpp"
#include "doctor/programs/unasked_packages.hpp"

CULOAD_BEGIN_DETAIL

/// Empty if its compiler works, or was not tried.
inline string compile_error_of(const predicted_program& predicted) {
  if (predicted.nvcc_trial) return predicted.nvcc_trial->compile_error;
  return predicted.import ? predicted.import->compile_error : "";
}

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

/// CuPy prefers a wheel or a conda package with the headers of its NVRTC's release to a toolkit's.
inline optional<fix> install_headers_of_nvrtc(search_context& search,
                                              const program_verdict& judged) {
  const program& user = judged.predicted->user;
  const component_terms terms = {user.cuda, /*lenient=*/false, judged.libraries};
  const found_library* nvrtc = terms.find(catalog::nvrtc());
  if (!nvrtc || !nvrtc->version.known()) return std::nullopt;
  const string release = cat({major_and_minor(nvrtc->version), ".*"});
  if (user.is_from_conda) {
    return by(packaging_for(search, user).for_conda,
              fix(fix_action::conda_install, {"", "cuda-cudart-dev=" + release}));
  }
  const string package = catalog::package_for(catalog::runtime(), user.cuda);
  const optional<distribution> wheel = installed_wheel(search, package);
  if (wheel && !are_different(major_and_minor(leading_version(wheel->release)),
                              major_and_minor(nvrtc->version)))
    return std::nullopt;
  return install_for(search, user, {cat({package, "==", release})});
}

inline fix fix_for_failed_compile(search_context& search, const program_verdict& judged) {
  const program& user = judged.predicted->user;
  if (user.framework) {
    return install_headers_of_nvrtc(search, judged)
        .value_or(fix(fix_action::name_toolkit_of_nvrtc));
  }
  const catalog::compiler_row& row = *user.compiler;
  if (row.runs_nvcc) return fix(fix_action::use_compilers_that_suit);
  if (row.calls_nvvm) return fix(fix_action::install_nvvm, {""});
  return !row.assembler_variable.empty() && os::variable(row.assembler_variable)
             ? assign_variable(row.assembler_variable, "")
             : fix(fix_action::mend_or_replace, {user.name});
}

/// Empty if the trial has not failed. The checks of the tools name a cause more plainly than a
/// compiler does, so those of `warnings` that are about this program come first.
inline optional<advised_warning> explain_failed_trial(search_context& search,
                                                      const program_verdict& judged,
                                                      const vector<advised_warning>& warnings) {
  const program& user = judged.predicted->user;
  const string error = compile_error_of(*judged.predicted);
  if (error.empty() || judged.has_problem()) return std::nullopt;
  if (auto link = explain_by_driver_link(search, user, error)) return link;
  const problem failure = remark("its first compile will fail: {found}").with_found(error);
  if (const string& cache = judged.predicted->import->cache_variable; !cache.empty())
    return advised_warning{user.name, failure, fix(fix_action::move_cache, {cache})};
  // A trial needs neither ninja nor the toolkit's other libraries.
  const auto names_cause = [&](const advised_warning& warning) {
    return warning.program == user.name && warning.advice && !warning.advice->tool &&
           warning.advice->action != fix_action::complete_toolkit;
  };
  if (!user.framework && any_of(warnings, names_cause)) return std::nullopt;
  return advised_warning{user.name, failure, fix_for_failed_compile(search, judged)};
}

/// CuPy compiles even `x + 1`, so for a framework that is no mere warning.
inline void judge_trial(const program_list& list, program_verdict& judged,
                        vector<advised_warning>& warnings) {
  const program& user = judged.predicted->user;
  const optional<advised_warning> failure =
      explain_failed_trial(list.world->search, judged, warnings);
  if (!failure) return;
  if (user.framework)
    warnings.remove_if([&](const advised_warning& other) { return other.program == user.name; });
  const bool is_unasked =
      user.wheel && !judged.is_named && user.framework && !extra_that_brought(list, user).empty();
  if (!user.framework || is_unasked) return warnings.push_back(*failure);
  judged.problems.push_back(
      {problem(problem_kind::failed_when_run).saying("{cause}").with_cause(failure->wrong),
       {*failure->advice}});
}

CULOAD_END_DETAIL
