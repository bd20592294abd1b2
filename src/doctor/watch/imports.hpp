// Has the packages imported, and says what follows from how each import ended.
#pragma once

#include "advice/shells.hpp"
#include "doctor/programs/program_list.hpp"

CULOAD_BEGIN_DETAIL

/// Damage is known for certain, and may crash an import. Whatever else is predicted may be wrong.
inline bool is_to_import(const predicted_program& predicted, const strings& sys_path) {
  const program& user = predicted.user;
  if (user.modules.empty() || user.is_without_cuda || user.damage || predicted.is_bystander)
    return false;
  if (predicted.host && (predicted.host->damage || check_major_of_host(user, predicted.host)))
    return false;
  return sys_path.empty() || contains(sys_path, os::real_path(user.site));
}

struct job_pair {
  std::size_t framework;
  std::size_t compiler;
};

/// A compiler has an LLVM of its own, whose symbols may clash with those of a framework's. Only an
/// import of one after the other shows that, and it is quick in a fork of the framework.
inline vector<job_pair> pairs_to_import(const vector<predicted_program*>& chosen) {
  vector<job_pair> pairs;
  for (std::size_t first = 0; first < chosen.size() && chosen[first]->user.framework; ++first) {
    for (std::size_t second = 0; second < chosen.size(); ++second) {
      const program& user = chosen[second]->user;
      if (user.compiler && !user.compiler->runs_nvcc && !chosen[second]->host)
        pairs.push_back({first, second});
    }
  }
  return pairs;
}

/// The results have to outlive the list's predictions.
inline import_batch import_programs(program_list& list, const importer& python) {
  strings sys_path;
  for (const std::string& entry : python.sys_path) sys_path.push_back(os::real_path(entry));
  vector<predicted_program*> chosen;
  for (predicted_program& predicted : list.programs) {
    // A framework's job comes before those of its extensions.
    if (is_to_import(predicted, sys_path))
      chosen.insert(predicted.user.framework ? 0 : chosen.size(), &predicted);
  }
  if (chosen.empty()) return {};

  std::vector<import_job> jobs;
  for (const predicted_program* predicted : chosen) {
    const strings& modules = predicted->user.modules;
    import_job job = {predicted->user.name, {modules.begin(), modules.end()}, std::nullopt};
    for (std::size_t index = 0; predicted->host && index < jobs.size(); ++index) {
      if (jobs[index].name == predicted->host->name) job.host = index;
    }
    jobs.push_back(std::move(job));
  }
  const vector<job_pair> pairs = pairs_to_import(chosen);
  for (const job_pair& pair : pairs)
    jobs.push_back({jobs[pair.compiler].name, jobs[pair.compiler].modules, pair.framework});
  import_batch batch = python.run(jobs);
  batch.results.resize(jobs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    chosen[pairs[index].compiler]->later_imports.push_back(
        {chosen[pairs[index].framework]->user.name, &batch.results[chosen.size() + index]});
  }
  const vector<seen_process*> processes = read_trace(batch.trace);
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    const import_result& result = batch.results[index];
    chosen[index]->import = &result;
    if (result.how != import_result::ending::not_started)
      chosen[index]->seen = observe_import(result, processes);
  }
  return batch;
}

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

/// The package's extension for another Python that has the name of a module which was not found.
inline const library_file* extension_for_other_python(const program& user, string_view module) {
  const string_view name = module.substr(module.rfind('.') + 1);
  library_file* const* file = find_if(user.files, [&](const library_file* own) {
    return module_name_of(own->path) == name && python_of_extension(own->path).known();
  });
  return file ? *file : nullptr;
}

/// A file that the loader's path has supplied in place of the package's own of that name.
inline maybe_problem own_file_passed_over(simulation& world, const predicted_program& predicted) {
  const program& user = predicted.user;
  for (const seen_load* load :
       user.files.empty() ? vector<const seen_load*>{} : predicted.seen->loads) {
    for (const seen_file& file : load->files) {
      if (file.rule != loader_rule::library_path) continue;
      const library_file& own =
          world.search.files.open(os::join(user.files.front()->directory(), file.name));
      const library_file& taken = world.search.files.open(os::absolute(file.path));
      if (own.error || taken.error || own.name.listed() || own.is_same_file(taken)) continue;
      return problem_with(taken, problem_kind::own_file_shadowed)
          .saying("it has loaded {file} in place of its own {other_file}")
          .with_other_file(own.path);
    }
  }
  return {};
}

/// Only the driver's package makes the link libcuda.so, and WSL or a container may lack it.
inline maybe_problem link_of_driver_missed(const predicted_program& predicted) {
  const string name = catalog::named(catalog::driver()).base;
  const found_file* driver = find_if(predicted.outcome.files, [](const found_file& found) {
    return found.is_mapped && found.file->name.entry == &catalog::driver();
  });
  if (!driver || !contains(predicted.import->last_output, name + ":")) return {};
  for (const seen_load* load : predicted.seen->loads) {
    if (!load->succeeded && load->name == name)
      return lack_of_driver_link(load->opener, driver->file->path);
  }
  return {};
}

inline void judge_exception(predicted_program& predicted, const import_terms& terms) {
  const import_result& result = *predicted.import;
  program_outcome& outcome = predicted.outcome;
  if (const library_file* file =
          extension_for_other_python(predicted.user, result.missing_module)) {
    return add_seen_failure(
        outcome, problem_with(*file, problem_kind::failed_when_run)
                     .saying("{subject}is built for Python {found}, so this one cannot import it")
                     .with_found(python_of_extension(file->path)));
  }
  const bool may_be_of_mismatch =
      result.missing_module.empty() && any_of(outcome.warnings, is_mismatch_of_packages);
  if (result.is_about_native_code && result.is_about_device && !terms.runtime_can_start &&
      has_tried_driver(*predicted.seen)) {
    outcome.doubts.prepend({remark("its import needs a GPU: {found}").with_found(result.last_line),
                            fix(fix_action::run_on_gpu)});
  } else if (result.is_about_native_code || may_be_of_mismatch) {
    add_seen_failure(outcome, problem(problem_kind::failed_when_run)
                                  .saying("its import fails: {found}")
                                  .with_found(result.last_line));
  } else {
    outcome.doubts.prepend({remark("its import fails, and no library explains that: {found}")
                                .with_found(result.last_line),
                            see_error_of(predicted.user, terms)});
  }
}

inline string describe(const process_end& end) {
  return end.signal.empty() ? cat({"exit status ", end.status}) : string(end.signal);
}

/// A framework that has been imported was asked for its devices.
inline void judge_answer(predicted_program& predicted, const import_terms& terms) {
  const import_result& result = *predicted.import;
  const bool may_be_of_driver =
      predicted.user.framework && !terms.runtime_can_start && predicted.outcome.warnings.empty();
  if (!result.complaint.empty() && terms.machine_has_gpu && predicted.user.compiler &&
      predicted.user.compiler->builds_python_modules) {
    predicted.outcome.warnings.push_back(
        remark("its first compile will fail: {found}").with_found(result.complaint));
  } else if (!result.complaint.empty() && terms.machine_has_gpu && may_be_of_driver) {
    predicted.outcome.doubts.push_back(
        {remark("it does not start on this driver, which serves no CUDA runtime: {found}")
             .with_found(result.complaint),
         fix(fix_action::run_on_gpu)});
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

/// Adds what the loads do not show. Where they explain a failure, that is all that is said of it.
inline void judge_import(simulation& world, predicted_program& predicted,
                         const import_terms& terms) {
  using ending = import_result::ending;
  const import_result& result = *predicted.import;
  program_outcome& outcome = predicted.outcome;
  if (!outcome.problems.empty()) return;
  if (result.how == ending::not_started)
    return outcome.doubts.push_back(doubt_about_unstarted(predicted, terms));
  if (result.how == ending::hung) {
    constexpr unsigned more_time = 10;
    outcome.doubts.prepend({remark("its import made no progress for {expected} s[, in {found}]")
                                .with_expected(terms.time_limit)
                                .with_found(result.last_module),
                            fix(fix_action::allow_more_time, {terms.time_limit * more_time})});
  } else if (!result.missing_file.empty()) {
    outcome.seen_failure =
        problem(problem_kind::failed_when_run).saying("it imports as an empty package");
    outcome.problems.push_back(
        problem(problem_kind::missing_from_wheel).with_file(result.missing_file));
  } else if (result.blames_numpy) {
    add_seen_failure(outcome, problem(problem_kind::failed_when_run)
                                  .saying("it, or a package that it imports, is built for another "
                                          "major of NumPy than the one that is installed")
                                  .with_symbol("numpy"));
  } else if (const maybe_problem shadowed = result.how == ending::finished
                                                ? maybe_problem()
                                                : own_file_passed_over(world, predicted)) {
    outcome.problems.push_back(*shadowed);
    outcome.seen_failure = problem(problem_kind::failed_when_run)
                               .saying("its import fails[: {found}]")
                               .with_found(result.last_line);
  } else if (const maybe_problem missed =
                 result.how == ending::died ? link_of_driver_missed(predicted) : maybe_problem()) {
    outcome.problems.push_back(*missed);
    outcome.seen_failure = problem(problem_kind::failed_when_run).saying("cuDNN ends the process");
  } else if (result.how == ending::died) {
    add_seen_failure(
        outcome,
        problem(problem_kind::failed_when_run)
            .saying("its import ended Python ({expected})[ in {library}][. It printed: {found}]")
            .with_expected(describe(result.end))
            .with_library(result.last_module)
            .with_found(result.last_output));
  } else if (result.how == ending::raised &&
             has_ended_for_lack_of(*predicted.seen, /*driver=*/true)) {
    predicted.seen = nullptr;
    predicted.predict(world);
  } else if (result.how == ending::raised) {
    judge_exception(predicted, terms);
  } else {
    judge_answer(predicted, terms);
    if (outcome.problems.empty()) judge_later_imports(predicted);
    if (!result.last_output.empty())
      outcome.notes.push_back(remark("its import printed: {found}").with_found(result.last_output));
  }
}

CULOAD_END_DETAIL
