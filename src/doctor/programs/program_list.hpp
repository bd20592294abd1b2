// The programs that a request is about, each with its prediction.
#pragma once

#include "program_request.hpp"

CULOAD_BEGIN_DETAIL

/// An import of a package in a process that has imported a framework.
struct later_import {
  string framework;
  const import_result* result;
};

/// A program, and what it would load as things are.
struct predicted_program {
  program user;
  const program* host = nullptr;              // among the list's frameworks
  const import_result* import = nullptr;      // set if it was to be imported
  const observation* seen = nullptr;          // set if it has run
  const import_result* nvcc_trial = nullptr;  // set if the nvcc that it runs was to be tried
  vector<later_import> later_imports;
  os::loader_environment environment;  // its own, which for a watched process a launcher has set
  program_outcome outcome;
  /// For one that was not asked about: the index of the program that requires it.
  optional<std::size_t> required_by;
  bool is_bystander = false;  // it is neither, and is listed only until the orders have been tried

  /// Set for the prediction of an order of imports: the package before it, and that one's files.
  string earlier_package;
  span<found_file> earlier_files;
  /// Those orders in which it fails, though it works alone.
  span<const predicted_program*> failing_orders;
  /// A package whose import would supply all that it lacks; empty if there is none.
  string works_after;

  [[nodiscard]] program_outcome predict_in(simulation& world,
                                           os::loader_environment changed) const {
    changed.program = environment.program;
    return predict_program(world, user, {changed, host, seen, false, earlier_files});
  }

  void predict(simulation& world) {
    const bool is_as_seen = seen && earlier_package.empty();
    outcome = predict_program(world, user, {environment, host, seen, is_as_seen, earlier_files});
  }
};

struct program_list {
  std::unique_ptr<simulation> world;
  std::unique_ptr<installed_packages> installed = {};  // null if no package was looked for
  vector<predicted_program> programs = {};
  vector<predicted_program> bystanders = {};  // get no verdict, but no fix may harm them
  vector<program> frameworks = {};            // all that are installed
  vector<problem> skipped = {};           // the native files of other packages that were not judged
  memo<problem> unmet_requirements = {};  // by the program that is of the wrong release
  maybe_problem error = {};               // the request's target stands for nothing
  bool has_run_nvcc = false;              // the command that was watched
  strings library_directories = {};       // it stands for NVIDIA's libraries in these

  [[nodiscard]] const predicted_program* find(string_view name) const {
    return find_if(programs, [&](const predicted_program& one) { return one.user.name == name; });
  }
};

inline program_list no_programs(const search_path& paths, const request_data& asked) {
  os::loader_environment environment = os::inherited_environment();
  if (!asked.program.empty()) environment.program = os::absolute(asked.program);
  return {std::make_unique<simulation>(paths_around(paths, asked.binary), environment)};
}

/// With its framework, and no prediction yet.
inline predicted_program to_predict(const program_list& list, program user) {
  const program* host = host_of(list.world->search.directories, user, list.frameworks);
  adopt_major_of_host(user, host);
  predicted_program predicted;
  predicted.user = std::move(user);
  predicted.environment = list.world->environment;
  predicted.host = host;
  // conda's packages find their libraries by the RPATH of their own interpreter.
  if (predicted.user.is_from_conda && !predicted.user.site.empty()) {
    const string python = interpreter_in(
        conda_prefix_for(list.world->search.directories, {os::join(predicted.user.site, "*")}));
    if (!python.empty() && os::real_path(python) != os::real_path(predicted.environment.program))
      predicted.environment.program = python;
  }
  return predicted;
}

/// A file that only links another may still need a CUDA, which shows once that one is followed.
inline void predict_with_major(simulation& world, predicted_program& predicted) {
  predicted.predict(world);
  program& user = predicted.user;
  if (user.cuda != 0 || user.framework || user.is_process) return;
  vector<library_name> linked;
  for (const asked_library& asked : predicted.outcome.asked) {
    if (asked.is_required) linked.push_back(asked.name);
  }
  user.cuda = major_of_names(linked);
  if (user.cuda != 0) predicted.predict(world);
}

inline void read_packages(program_list& list) {
  list.installed = std::make_unique<installed_packages>(list.world->search);
  list.frameworks = find_frameworks(*list.installed);
}

/// Those that the request's `for_binary` names, or else all on the search path.
inline program_list find_program_list(const search_path& paths, const request_data& asked) {
  const os::cancellation_guard uninterrupted;
  program_list list = no_programs(paths, asked);
  read_packages(list);
  found_programs found = asked.has_binary ? programs_for(*list.installed, asked.binary)
                                          : find_programs(*list.installed, list.frameworks);
  list.error = found.error;
  list.skipped = std::move(found.skipped);
  list.library_directories = std::move(found.library_directories);
  list.programs.resize(found.programs.size());
  for (std::size_t index = 0; index < found.programs.size(); ++index)
    list.programs[index] = to_predict(list, std::move(found.programs[index]));
  return list;
}

inline void predict_all(program_list& list) {
  const os::cancellation_guard uninterrupted;
  for (predicted_program& predicted : list.programs) predict_with_major(*list.world, predicted);
}

CULOAD_END_DETAIL
