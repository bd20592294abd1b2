// What follows from how each import ended.
#pragma once

#include "advice/shells.hpp"
#include "doctor/verdicts/framework_fixes.hpp"
#include "import_causes.hpp"

CULOAD_BEGIN_DETAIL

/// What the ending of an import is judged with.
struct import_terms {
  string python;
  string python_failure;
  unsigned time_limit = 0;
  bool machine_has_gpu = false;
  bool runtime_can_start = false;  // on this machine, whatever the program
};

inline fix see_error_of(const program& user, const import_terms& terms) {
  return fix(fix_action::see_import_error,
             {terms.python, "import " + join(user.modules, ", "), call_operator_for(terms.python)});
}

inline bool has_tried_driver(const observation& seen) {
  return any_of(seen.loads, [](const seen_load* load) {
    return library_of(*load).entry == &catalog::driver();
  });
}

inline bool is_mismatch_of_packages(const problem& warning) {
  return is_one_of(warning.kind,
                   {problem_kind::built_for_other_framework, problem_kind::requirement_unmet});
}

/// The model has found nothing wrong. If a library or the framework is outside a pin, which alone
/// is only a warning, that is the likeliest cause.
inline void add_seen_failure(program_outcome& outcome, const problem& failure) {
  for (const problem& warning : failure.symbol == "numpy" ? vector<problem>{} : outcome.warnings) {
    if (warning.kind == problem_kind::version_outside_pin || is_mismatch_of_packages(warning))
      outcome.problems.push_back(warning);
  }
  outcome.seen_failure = failure;
  if (outcome.problems.empty()) outcome.problems.push_back(failure);
}

inline void add_explained_failure(program_outcome& outcome, const problem& failure,
                                  const problem& cause) {
  outcome.seen_failure = failure;
  outcome.problems.push_back(cause);
}

inline problem failure_of_import(const import_result& result) {
  return problem(problem_kind::failed_when_run)
      .saying("its import fails[: {found}]")
      .with_found(result.last_line);
}

inline doubt doubt_for_lack_of_gpu(const string& error) {
  return {remark("its import needs a GPU: {found}").with_found(error), fix(fix_action::run_on_gpu)};
}

/// A fault in Python's own code is not the doctor's to judge, though it may know the likely cure.
inline doubt doubt_about_exception(const program_list& list, const predicted_program& predicted,
                                   const optional<unmet_dependency>& unmet,
                                   const import_terms& terms) {
  search_context& search = list.world->search;
  problem what = remark("its import fails, and no library explains that: {found}[. {cause}]")
                     .with_found(predicted.import->last_line);
  // Many packages import these without requiring them, and setuptools has dropped the last.
  const auto is_of_setuptools = [](const std::string& module) {
    return has_word("setuptools distutils pkg_resources", module);
  };
  if (!unmet && any_of(predicted.import->unfound, is_of_setuptools))
    return {what, install_for(search, predicted.user, {"setuptools<81"})};
  if (unmet) {
    return {what.with_cause(unmet->what),
            meet_requirement(search, predicted.user, unmet->what.expected)};
  }
  const string other = requirement_that_lacks(*list.installed, predicted);
  if (other.empty()) return {what, see_error_of(predicted.user, terms)};
  return {what, fix(fix_action::use_releases_that_match, {predicted.user.name, other})};
}

/// Whether a failed import has asked where the toolkit is, speaks of CUDA, and there is none.
inline bool has_missed_toolkit(directory_cache& directories, const import_result& result) {
  const auto names_toolkit = [](const std::string& name) {
    return has_word("CUDA_HOME CUDA_PATH", name);
  };
  const string error = result.error_text;
  return any_of(result.variables, names_toolkit) && !os::variable("CUDA_HOME") &&
         contains(error, "CUDA") && contains_any(error, "find found CUDA_HOME") &&
         !has_program(directories, "nvcc");
}

inline void judge_exception(const program_list& list, predicted_program& predicted,
                            const optional<unmet_dependency>& unmet, const import_terms& terms) {
  const import_result& result = *predicted.import;
  program_outcome& outcome = predicted.outcome;
  const library_file* missed = extension_for_other_python(predicted.user, result.missing_module);
  const bool misses_other_package =
      !result.missing_module.empty() &&
      !contains(predicted.user.modules, text_before(result.missing_module, '.'));
  const optional<string> foreign =
      misses_other_package ? std::nullopt
                           : extension_of_foreign_wheel(*list.installed, predicted.user);
  if (missed || foreign) {
    const string& path = missed ? missed->path : *foreign;
    if (foreign) outcome.likely_cure = reinstall_for_python(list.world->search, predicted.user);
    return add_seen_failure(
        outcome, problem(problem_kind::failed_when_run)
                     .saying("{subject}is built for Python {found}, so this one cannot import it")
                     .with_file(path)
                     .with_found(python_of_extension(path)));
  }
  const bool may_be_of_mismatch =
      (unmet && unmet->has_native_code) ||
      (result.missing_module.empty() && any_of(outcome.warnings, is_mismatch_of_packages));
  if (result.is_about_native_code && result.is_about_device && !terms.runtime_can_start &&
      has_tried_driver(*predicted.seen)) {
    outcome.doubts.prepend(doubt_for_lack_of_gpu(result.last_line));
  } else if (result.is_about_native_code || may_be_of_mismatch) {
    if (has_missed_toolkit(list.world->search.directories, result)) {
      const int cuda = predicted.user.cuda;
      outcome.likely_cure = fix(fix_action::install_nvcc, {cuda == 0 ? "" : cat({cuda})});
    }
    add_seen_failure(outcome, failure_of_import(result));
  } else if (const program* other = program_that_lacks(list, predicted)) {
    add_seen_failure(outcome,
                     failure_of_import(result)
                         .saying("it is for another release of {library} than {expected}: {found}")
                         .with_library(other->name)
                         .with_expected(other->release));
    outcome.likely_cure =
        fix(fix_action::use_releases_that_match, {predicted.user.name, other->name});
  } else {
    outcome.doubts.prepend(doubt_about_exception(list, predicted, unmet, terms));
  }
}

inline doubt doubt_for_driver_without_runtime(const string& error) {
  return {remark("it does not start on this driver, which serves no CUDA runtime: {found}")
              .with_found(error),
          fix(fix_action::run_on_gpu)};
}

/// A framework that has been imported was asked for its devices.
inline void judge_answer(predicted_program& predicted, const import_terms& terms) {
  const import_result& result = *predicted.import;
  const bool may_be_of_driver = predicted.user.framework && !terms.runtime_can_start &&
                                predicted.outcome.warnings.empty() && !result.is_not_of_driver;
  if (!result.complaint.empty() && terms.machine_has_gpu && may_be_of_driver) {
    predicted.outcome.doubts.push_back(doubt_for_driver_without_runtime(result.complaint));
  } else if (!result.complaint.empty() && terms.machine_has_gpu) {
    add_seen_failure(predicted.outcome, problem(problem_kind::failed_when_run)
                                            .saying("it refuses to use the GPU: {found}")
                                            .with_found(result.complaint));
  } else if (result.has_gpu == false && terms.runtime_can_start) {
    add_seen_failure(predicted.outcome,
                     problem(problem_kind::failed_when_run)
                         .saying("it finds no GPU, though the driver has one[. It says: {found}]")
                         .with_found(result.last_output));
  }
}

inline void judge_later_imports(predicted_program& predicted) {
  for (const later_import& later : predicted.later_imports) {
    if (later.result->how != import_result::ending::died) continue;
    predicted.outcome.seen_failure =
        problem(problem_kind::failed_when_run)
            .saying("its import ends Python ({expected}) if {importer} is imported first")
            .with_expected(describe(later.result->end))
            .with_importer(later.framework);
    return predicted.outcome.problems.push_back(*predicted.outcome.seen_failure);
  }
}

inline doubt doubt_about_unstarted(const predicted_program& predicted, const import_terms& terms) {
  if (!terms.python_failure.empty() || !predicted.host) {
    return {
        remark("it could not be imported: {found}")
            .with_found(terms.python_failure.empty() ? "Python ended early" : terms.python_failure),
        fix(fix_action::check_python, {terms.python})};
  }
  return {remark("it imports {library}, whose own import did not end well")
              .with_library(predicted.host->name),
          see_error_of(*predicted.host, terms)};
}

inline void judge_death(predicted_program& predicted) {
  const import_result& result = *predicted.import;
  const problem failure(problem_kind::failed_when_run);
  if (const maybe_problem missed = link_name_missed(predicted))
    return add_explained_failure(predicted.outcome,
                                 problem(failure).saying("cuDNN ends the process"), *missed);
  if (result.is_starting) {
    return add_seen_failure(predicted.outcome,
                            problem(failure)
                                .saying("it imports, but its search for a GPU ends Python "
                                        "({expected})[. It printed: {found}]")
                                .with_expected(describe(result.end))
                                .with_found(result.last_output));
  }
  // An extension for another release may link, and crash in its constructors.
  const program* host = predicted.host;
  const bool is_extension = host && links_framework(predicted.user, *host);
  if (is_extension) {
    predicted.outcome.likely_cure =
        fix(fix_action::use_build_for_framework, {predicted.user.name, host->name, host->release});
  }
  add_seen_failure(predicted.outcome,
                   problem(failure)
                       .saying("its import ended Python ({expected})[ in {library}][, as where it "
                               "is built for another release of {symbol}][. It printed: {found}]")
                       .with_symbol(is_extension ? host->name : "")
                       .with_expected(describe(result.end))
                       .with_library(result.last_module)
                       .with_found(result.last_output));
}

/// One that is certain, whatever the import has said.
inline maybe_problem cause_in_files(const program_list& list, const predicted_program& predicted) {
  // The two wheels may share files, which have then gone with the other.
  if (maybe_problem absence = lack_of_own_build(predicted)) return absence;
  if (maybe_problem lost = lost_module(*list.installed, *predicted.import)) return lost;
  if (predicted.import->how == import_result::ending::finished) return {};
  if (maybe_problem replaced = overwritten_requirement(*list.installed, predicted)) return replaced;
  if (maybe_problem sibling =
          sibling_of_other_release(*list.installed, predicted.user, *predicted.import))
    return sibling;
  return own_file_passed_over(*list.world, predicted);
}

inline void explain_pathless_package(predicted_program& predicted) {
  const import_result& result = *predicted.import;
  const problem failure = failure_of_import(result);
  strings files;
  for (const std::string& directory : result.pathless_packages)
    add_once(files, os::join(directory, "__init__.py"));
  predicted.outcome.likely_cure = fix(fix_action::create_empty_files).with_arguments(files);
  add_explained_failure(predicted.outcome, failure,
                        problem(failure)
                            .saying("it reads the __file__ of {other_file}, and this release of "
                                    "NVIDIA's wheel has no __init__.py there: {found}")
                            .with_other_file(result.pathless_packages.front())
                            .with_found(result.last_line + result.complaint));
}

/// Some releases of JAX require parts of two versions, so the failure has to involve one of them.
inline maybe_problem mix_behind_failure(installed_packages& installed,
                                        const predicted_program& predicted) {
  const catalog::framework_row* row = predicted.user.framework;
  if (!row) return {};
  const auto is_involved = [&](const distribution& wheel) {
    return matches_any(row->one_release, canonical_name(wheel.name)) &&
           has_any_of(installed, wheel, predicted.import->suspects);
  };
  const bool has_raised = predicted.import->how == import_result::ending::raised;
  if (has_raised && none_of(installed.visible, is_involved)) return {};
  return check_one_release(installed, *row);
}

inline void judge_ending(const program_list& list, predicted_program& predicted,
                         const optional<unmet_dependency>& unmet, const import_terms& terms) {
  using ending = import_result::ending;
  const import_result& result = *predicted.import;
  program_outcome& outcome = predicted.outcome;
  const bool has_left_for_gpu = result.end.signal.empty() && !terms.runtime_can_start &&
                                contains(lower(result.last_output), "cuda error");
  if (result.how == ending::died && has_left_for_gpu)
    return outcome.doubts.prepend(doubt_for_lack_of_gpu(result.last_output));
  const bool may_have_died_of_driver = result.how == ending::died && result.is_starting &&
                                       terms.machine_has_gpu && !terms.runtime_can_start &&
                                       outcome.warnings.empty() && !unmet &&
                                       !mix_behind_failure(*list.installed, predicted);
  if (may_have_died_of_driver)
    return outcome.doubts.push_back(doubt_for_driver_without_runtime(describe(result.end)));
  if (result.how == ending::died) return judge_death(predicted);
  if (result.how == ending::raised && has_ended_for_lack_of(*predicted.seen, /*driver=*/true)) {
    predicted.seen = nullptr;
    return predicted.predict(*list.world);
  }
  if (result.how == ending::raised) return judge_exception(list, predicted, unmet, terms);
  judge_answer(predicted, terms);
  if (outcome.problems.empty()) judge_later_imports(predicted);
  if (!result.last_output.empty())
    outcome.notes.push_back(remark("its import printed: {found}").with_found(result.last_output));
}

/// Adds what the loads do not show. Where they explain a failure, that is all that is said of it.
inline void judge_import(const program_list& list, predicted_program& predicted,
                         const import_terms& terms) {
  using ending = import_result::ending;
  const import_result& result = *predicted.import;
  program_outcome& outcome = predicted.outcome;
  if (!outcome.problems.empty()) return;
  if (result.how == ending::not_started)
    return outcome.doubts.push_back(doubt_about_unstarted(predicted, terms));
  if (result.how == ending::hung) {
    constexpr unsigned more_time = 10;
    return outcome.doubts.prepend(
        {remark("its import made no progress for {expected} s[, in {found}]")
             .with_expected(terms.time_limit)
             .with_found(result.last_module),
         fix(fix_action::allow_more_time, {terms.time_limit * more_time})});
  }
  if (const maybe_problem cause = cause_in_files(list, predicted))
    return add_explained_failure(outcome, failure_of_import(result), *cause);
  if (!result.pathless_packages.empty()) return explain_pathless_package(predicted);
  if (result.blames_numpy) {
    return add_seen_failure(outcome,
                            problem(problem_kind::failed_when_run)
                                .saying("it, or a package that it imports, is built for another "
                                        "major of NumPy than the one that is installed")
                                .with_symbol("numpy"));
  }
  const optional<unmet_dependency> unmet =
      result.has_failed() ? find_unmet_dependency(*list.installed, predicted) : std::nullopt;
  judge_ending(list, predicted, unmet, terms);
  if (!outcome.has_only_seen_failure()) return;
  if (const maybe_problem mix = mix_behind_failure(*list.installed, predicted)) {
    outcome.problems = {problem(*mix).saying("{library} is {expected}, and {names:and} {found}")};
  } else if (unmet) {
    outcome.problems = {unmet->what};
  } else if (const string other = requirement_that_lacks(*list.installed, predicted);
             !other.empty() && !outcome.likely_cure) {
    outcome.likely_cure = fix(fix_action::use_releases_that_match, {predicted.user.name, other});
  }
}

CULOAD_END_DETAIL
