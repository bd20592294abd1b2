// What a program loads if nobody helps it, and what is wrong with that: as far as it was seen, and
// from there on as predicted. Start reading here.
#pragma once

#include "doctor/watch/replay.hpp"
#include "package_start.hpp"
#include "set_checks.hpp"

CULOAD_BEGIN_DETAIL

/// What one prediction takes for granted.
struct assumptions {
  os::loader_environment environment;
  const program* host = nullptr;
  const observation* seen = nullptr;
  bool is_as_seen = false;  // `environment` is the one in which it was seen
  /// What a package that is imported before it has loaded.
  span<found_file> earlier = {};
  /// The environment's own copies of these are loaded first, as the program's code might.
  vector<asked_library> preloaded = {};
  bool has_all_installed = false;  // as for a predicted_process
};

inline void record_files(program_run& run) {
  for (const predicted_file* known : run.process.files()) {
    const link_entry& entry = known->entry;
    if (!is_nvidia_library(*entry.file)) {
      const bool is_new = known->is_used && !has_item(run.outcome.other_files, entry.file);
      if (is_new && !entry.file->path.empty()) run.outcome.other_files.push_back(entry.file);
      continue;
    }
    const found_file found = {entry.file,
                              entry.rule,
                              entry.rpath_owner,
                              entry.importer ? entry.importer->file : nullptr,
                              entry.kind == need_kind::preload,
                              known->is_mapped,
                              known->is_used,
                              known->is_at_start,
                              known->was_seen};
    auto* earlier = find_if(run.outcome.files,
                            [&](const found_file& other) { return other.file == entry.file; });
    if (!earlier) {
      run.outcome.files.push_back(found);
    } else if (found.is_mapped) {
      *earlier = found;
    }
  }
}

/// Returns whether the host starts. What only the host uses is its own verdict's business.
inline bool start_host(program_run& run, const program& host) {
  if (host.damage) return false;
  program_run of_host = {run.paths, run.usual, run.search, run.process, host, run.seen};
  start_framework(of_host);
  for (predicted_file* known : run.process.files()) known->is_used = false;
  run.process.is_starting = true;
  return of_host.outcome.problems.empty();
}

inline doubt doubt_for_problem_of(const string& package) {
  return {problem(problem_kind::framework_has_problem)
              .saying("it imports {library}, which has a problem")
              .with_library(package),
          fix(fix_action::fix_problems_first)};
}

/// A framework starts without these, so what is wrong with one is only a warning.
inline void check_optional_libraries(program_run& run) {
  const std::size_t sure = run.outcome.problems.size();
  take_optional_steps(run);
  if (sure != 0) return run.outcome.problems.truncate(sure);
  open_what_libraries_open(run);
  check_set(run);
  for (const problem& wrong : run.outcome.problems)
    add_once(run.outcome.warnings,
             remark("what needs this library will fail: {cause}").with_cause(wrong));
  run.outcome.problems.clear();
}

/// A lazily bound symbol ends the process at its first call.
inline void check_last_lookup(program_run& run) {
  const seen_process* process = run.seen->process;
  if (!process || process->last_symbol.empty() || !run.seen->command->end.is_failure()) return;
  const library_file& file = run.process.mapped_at(process->last_symbol_user).file();
  if (file.path.empty() || !run.outcome.problems.empty()) return;
  if (contains(unbound_imports(run.search.files, file), process->last_symbol)) {
    run.outcome.problems.push_back(undefined_symbol(file.path, process->last_symbol));
  } else if (file.name.entry->is_driver && starts_with(process->last_symbol, "nvml")) {
    // NVML's bindings look each function up when it is called. The runtime probes for many.
    run.outcome.problems.push_back(
        problem_with(file, problem_kind::missing_symbol)
            .saying("it has failed after asking for {symbol}, which is not in {file}")
            .with_symbol(process->last_symbol));
  }
}

/// Adds to `outcome` what one process of the program does with these of its files.
inline void predict_process(simulation& world, const program& user, const assumptions& given,
                            const vector<library_file*>& files, program_outcome& outcome) {
  const observation* seen = given.seen;
  predicted_process process(world, given.environment, given.is_as_seen ? seen->loads[0] : nullptr);
  process.has_all_installed = given.has_all_installed;
  program_run run = {world.paths, world.environment, world.search, process, user,
                     seen,        std::move(outcome)};
  for (const found_file& found : given.earlier) {
    if (found.is_mapped && found.is_at_start)
      process.adopt({found.file, found.rule, found.rpath_owner});
  }
  if (seen) replay(run, 0, seen->first_own, given.is_as_seen);
  if (given.host && !start_host(run, *given.host)) {
    outcome = {};
    outcome.doubts.push_back(doubt_for_problem_of(given.host->name));
    return;
  }
  if (given.has_all_installed) preload_from_environment(run, given.preloaded);
  if (seen) replay(run, seen->first_own, seen->loads.size(), given.is_as_seen);

  if (user.is_process) {
    if (seen->first_own == 0) run.require(process.start());
    check_mapped_families(run);
    if (has_failed_to_open_driver(*seen)) open_driver(run);
  } else {
    preload_from_environment(run, given.preloaded);
    user.framework ? start_framework(run) : start_package(run, files);
    if (!user.files.empty() || user.cuda != 0) open_driver(run);
    check_link_name_of_driver(run);
    if (user.only_names_driver) check_user_of_driver(run);
    open_what_libraries_open(run);
    check_parts_of_driver(run);
  }
  check_set(run);
  if (user.is_process) check_last_lookup(run);
  if (user.framework) check_optional_libraries(run);
  for (problem& wrong : run.outcome.problems) explain_old_runtime(run, wrong);
  record_files(run);
  outcome = std::move(run.outcome);
}

/// The model is of the loader that runs the doctor.
inline void check_interpreter(simulation& world, const library_file& executable,
                              program_outcome& outcome) {
  const string own = interpreter_of(world.search.files, executable);
  const string& modelled = world.search.loader_settings().interpreter;
  if (own.empty() || modelled.empty() || os::real_path(own) == os::real_path(modelled)) return;
  if (!os::identify(own)) {
    add_once(outcome.problems, problem(problem_kind::dependency_not_found)
                                   .with_importer(executable.path)
                                   .with_library(own));
    return;
  }
  // What the model says of it cannot be relied on.
  outcome.problems.clear();
  outcome.doubts.push_back(
      {remark("{subject}is started by {found}, and cuload has a model only of {expected}")
           .with_file(executable.path)
           .with_found(own)
           .with_expected(modelled)});
}

inline assumptions for_executable(simulation& world, assumptions given, const library_file& file) {
  os::loader_environment& environment = given.environment;
  environment.program = file.path;
  const string frozen = frozen_directory_of(world.search.directories, file);
  if (frozen.empty()) return given;
  const bool has_path = !environment.library_path.empty();
  environment.library_path =
      cat({frozen, has_path ? os::list_separator : "", environment.library_path});
  return given;
}

/// Each executable is a process of its own. A library that none of them links may be a plug-in, and
/// is loaded into the largest, or into a frozen program.
inline program_outcome predict_with(simulation& world, const program& user,
                                    const assumptions& given) {
  program_outcome outcome;
  vector<library_file*> executables = user.files;
  executables.remove_if(
      [&](const library_file* file) { return user.is_process || !is_executable(file); });
  vector<library_file*> libraries = libraries_to_load(user);
  if (executables.empty()) {
    predict_process(world, user, given, libraries, outcome);
    return outcome;
  }
  library_file** frozen = find_if(executables, [&](const library_file* file) {
    return !frozen_directory_of(world.search.directories, *file).empty();
  });
  if (frozen) std::swap(*frozen, executables.front());
  for (; !executables.empty(); executables.pop_back()) {
    library_file& executable = *executables.back();
    libraries.remove_if([&](const library_file* file) {
      return any_of(outcome.other_files,
                    [&](const auto* linked) { return linked->is_same_file(*file); });
    });
    vector<library_file*> files = {&executable};
    if (executables.size() == 1) files.append(libraries);
    const vector<problem> before = std::exchange(outcome.problems, {});
    predict_process(world, user, for_executable(world, given, executable), files, outcome);
    check_interpreter(world, executable, outcome);
    for (const problem& wrong : before) add_once(outcome.problems, wrong);
  }
  return outcome;
}

/// "onnxruntime.preload_dlls", if this release has such a function.
inline string preload_function_of(search_context& search, const program& user) {
  const string_view function = user.framework ? user.framework->preload_function : "";
  if (function.empty() || !source_has(search, user, "def " + function)) return {};
  return cat({user.name, ".", function});
}

inline doubt doubt_about_preloading(const string& function, const problem& otherwise) {
  if (function.empty()) {
    return {problem(problem_kind::may_preload_by_itself)
                .saying("its own code may load the installed libraries, which would work. If it "
                        "does not, {cause}")
                .with_cause(otherwise)};
  }
  return {problem(problem_kind::may_preload_on_request)
              .saying("it works if the program calls {symbol}(). Otherwise {cause}")
              .with_symbol(function)
              .with_cause(otherwise),
          fix(fix_action::call_preload, {function})};
}

/// A load that fails hides what else is wrong. So the program is predicted once more, as if it had
/// the libraries that it misses or cannot link, and one round of fixes can then cure it.
inline program_outcome with_hidden_problems(simulation& world, const program& user,
                                            assumptions given, program_outcome outcome) {
  for (const problem& wrong : outcome.problems) {
    if (!is_cured_by_installing(wrong)) continue;
    if (is_absence(wrong)) given.preloaded.push_back({catalog::identify(wrong.library), true});
    given.has_all_installed = true;
  }
  if (!given.has_all_installed) return outcome;
  given.is_as_seen = false;
  const program_outcome later = predict_with(world, user, given);
  for (const problem& wrong : later.problems) add_once(outcome.problems, wrong);
  for (found_file found : later.files) {
    found.is_mapped = found.is_used = false;
    if (!outcome.find(found.file->path)) outcome.files.push_back(found);
  }
  return outcome;
}

/// Whether a load has failed that ended the import, or that the package then complained of.
inline bool has_not_preloaded(const observation& seen) {
  const auto was_needed = [&](const seen_load* load) {
    const bool is_complained_of =
        seen.import && load->missing && contains(seen.import->complaint, load->missing->name);
    return !load->succeeded && (has_ended_import(seen, *load) || is_complained_of);
  };
  return any_of(seen.loads, was_needed) && !has_ended_for_lack_of(seen, /*driver=*/true);
}

/// A program that fails by itself may still work, if its own code loads the installed libraries.
inline program_outcome predict_program(simulation& world, const program& user, assumptions given) {
  program_outcome outcome;
  if (user.is_without_cuda) return outcome;
  if (maybe_problem wrong = user.damage ? user.damage : check_major_of_host(user, given.host)) {
    outcome.problems.push_back(*wrong);
    return outcome;
  }
  outcome = predict_with(world, user, given);
  if (user.is_process) return outcome;
  given.preloaded = surely_preloaded(world.search.directories, user, outcome.asked);
  if (!given.preloaded.empty()) outcome = predict_with(world, user, given);
  if (user.lost_file && outcome.problems.empty()) outcome.warnings.push_back(*user.lost_file);
  if (user.framework && user.cuda == 0)
    outcome.doubts.push_back({remark("nothing shows which CUDA it was built for")});
  if (given.host) {
    if (maybe_problem wrong = check_release_of_host(world.search.directories, user, *given.host))
      outcome.warnings.push_back(*wrong);
  }
  if (given.host && outcome.problems.empty() && is_cpu_build(world.search.files, user)) {
    outcome.problems.push_back(
        problem(problem_kind::built_without_cuda)
            .saying("this build is for the CPU, and refuses what {library} has put on the GPU")
            .with_library(given.host->name)
            .with_expected(given.host->cuda == 0 ? "" : cat({given.host->cuda})));
  }
  if (!user.unbuilt_checkout.empty()) {
    outcome.likely_cure = fix(fix_action::build_checkout, {user.unbuilt_checkout});
    outcome.doubts.push_back({remark("its sources in {file} have code for CUDA, which is not built")
                                  .with_file(user.unbuilt_checkout),
                              *outcome.likely_cure});
  }
  if (!user.absent_build.empty() && !(given.seen && given.seen->has_imported())) {
    outcome.doubts.push_back({absence_of_build(user), fix(fix_action::install_from_its_source,
                                                          {user.absent_build, user.name})});
  }
  if (user.opens_from_python && outcome.files.empty())
    outcome.doubts.push_back({remark("it opens NVIDIA's libraries only when it is used")});
  if (user.cut_short)
    outcome.doubts.push_back({*user.cut_short, fix(fix_action::name_smaller_directory)});
  if (outcome.problems.empty() || user.files.empty()) return outcome;

  const string function = preload_function_of(world.search, user);
  const bool was_not_helped = given.seen && has_not_preloaded(*given.seen);
  if (user.framework ? function.empty()
                     : was_not_helped || !may_preload(world.search.directories, user))
    return with_hidden_problems(world, user, given, std::move(outcome));
  given.preloaded = outcome.asked;
  program_outcome helped = predict_with(world, user, given);
  if (helped.problems.empty())
    helped.doubts.push_back(doubt_about_preloading(function, outcome.problems.front()));
  return with_hidden_problems(world, user, given, std::move(helped));
}

CULOAD_END_DETAIL
