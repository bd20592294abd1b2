// What a program will load if nobody helps it, and what is wrong with that. Start reading here.
#pragma once

#include "package_start.hpp"
#include "set_checks.hpp"

CULOAD_BEGIN_DETAIL

inline bool requires_framework(directory_cache& directories, const program& user,
                               const program& framework) {
  if (!user.wheel) return false;
  marker_environment environment = environment_of(*user.wheel);
  environment.extra = string();
  for (const requirement& need : requirements_of(directories, *user.wheel)) {
    const bool applies = need.applies_in(environment) != answer::no;
    if (applies && framework_of(need.name) == framework.framework) return true;
  }
  return false;
}

inline bool links_framework(const program& user, const program& framework) {
  const string_view binary = os::file_name(framework.files.front()->path);
  return any_of(user.files, [&](const library_file* file) {
    return !file->error && contains(file->contents->headers.needed, binary);
  });
}

/// The framework that the program imports before it loads its own files; null if there is none.
inline const program* host_of(directory_cache& directories, const program& user,
                              const vector<program>& frameworks) {
  for (const program& other : frameworks) {
    if (other.is_without_cuda || other.framework == user.framework) continue;
    const bool is_host = user.framework ? has_word(user.framework->imports, other.name)
                                        : links_framework(user, other) ||
                                              requires_framework(directories, user, other);
    if (is_host) return &other;
  }
  return nullptr;
}

/// What one prediction takes for granted.
struct assumptions {
  os::loader_environment environment;
  const program* host = nullptr;
  /// The environment's own copies of these are loaded first, as the program's code might.
  vector<asked_library> preloaded = {};
};

inline void record_files(program_run& run) {
  for (const predicted_file* known : run.process.files()) {
    const link_entry& entry = known->entry;
    if (!is_nvidia_library(*entry.file)) continue;
    const found_file found = {entry.file,
                              entry.rule,
                              entry.rpath_owner,
                              entry.importer ? entry.importer->file : nullptr,
                              entry.kind == need_kind::preload,
                              known->is_mapped,
                              known->is_used,
                              known->is_at_start};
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
  program_run of_host = {run.search, run.process, host};
  start_framework(of_host);
  for (predicted_file* known : run.process.files()) known->is_used = false;
  run.process.is_starting = true;
  return of_host.outcome.problems.empty();
}

inline program_outcome predict_with(simulation& world, const program& user, assumptions given) {
  for (const library_file* file : user.framework ? vector<library_file*>{} : files_to_load(user)) {
    if (file->contents->headers.is_program) given.environment.program = file->path;
  }
  predicted_process process(world, given.environment);
  program_run run = {world.search, process, user};
  if (given.host && !start_host(run, *given.host) && !user.framework) {
    run.outcome.doubts.push_back(
        problem(problem_kind::framework_has_problem).with_library(given.host->name));
    return std::move(run.outcome);
  }
  preload_from_environment(run, given.preloaded);
  user.framework ? start_framework(run) : start_package(run);
  if (!user.files.empty() || user.cuda != 0) open_driver(run);
  open_what_libraries_open(run);
  check_set(run);
  record_files(run);
  return std::move(run.outcome);
}

/// If so, it picks its file by its framework's CUDA, as bitsandbytes does.
inline bool has_builds_for_several_majors(const program& user) {
  return any_of(user.files, [&](const library_file* file) {
    return linked_major(*file) != 0 && linked_major(*file) != user.cuda;
  });
}

/// An extension must be built for its framework's CUDA. Nothing else about it matters until then.
inline maybe_problem check_major_of_host(const program& user, const program* host) {
  if (!host || user.framework || user.cuda == 0 || host->cuda == 0) return {};
  const bool follows_host = links_framework(user, *host) || has_builds_for_several_majors(user);
  if (user.cuda == host->cuda || !follows_host) return {};
  return problem(problem_kind::framework_has_other_cuda)
      .saying("it is built for CUDA {found}, and {library}, which it imports, for CUDA {expected}")
      .with_found(user.cuda)
      .with_library(host->name)
      .with_expected(host->cuda);
}

/// Of a package with a file for each CUDA, the framework's major decides.
inline void adopt_major_of_host(program& user, const program* host) {
  if (!host || user.framework) return;
  const auto is_for_host = [&](const library_file* file) {
    return linked_major(*file) == host->cuda;
  };
  if (user.cuda == 0 || any_of(user.files, is_for_host)) {
    user.cuda = host->cuda;
  }
}

/// A program that fails by itself may still work, if its own code loads the installed libraries.
inline program_outcome predict_program(simulation& world, const program& user,
                                       const assumptions& given) {
  program_outcome outcome;
  if (user.is_without_cuda) return outcome;
  if (maybe_problem wrong = user.damage ? user.damage : check_major_of_host(user, given.host)) {
    outcome.problems.push_back(*wrong);
    return outcome;
  }
  outcome = predict_with(world, user, given);
  const auto preloaded = surely_preloaded(world.search.directories, user, outcome.asked);
  if (!preloaded.empty())
    outcome = predict_with(world, user, {given.environment, given.host, preloaded});
  if (user.framework && user.cuda == 0)
    outcome.doubts.push_back(problem(problem_kind::cuda_major_unknown)
                                 .saying("nothing shows which CUDA it was built for"));
  const string_view call = user.framework ? user.framework->preload_call : "";
  const bool might_preload =
      user.framework ? !call.empty() : may_preload(world.search.directories, user);
  if (outcome.problems.empty() || !might_preload) return outcome;

  program_outcome helped =
      predict_with(world, user, {given.environment, given.host, outcome.asked});
  if (!helped.problems.empty()) return helped;
  const auto kind =
      call.empty() ? problem_kind::may_preload_by_itself : problem_kind::may_preload_on_request;
  helped.doubts.push_back(problem(kind).with_symbol(call).with_cause(outcome.problems.front()));
  return helped;
}

CULOAD_END_DETAIL
