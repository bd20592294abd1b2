// The fixes that change no install: another LD_LIBRARY_PATH, or `cuload run`. Each is offered only
// if a second prediction shows that it works.
#pragma once

#include <cuload/detail/load_error/fixes.hpp>
#include <cuload/detail/requests/to_query.hpp>

#include "advice/shells.hpp"
#include "doctor/actions.hpp"
#include "problems.hpp"

CULOAD_BEGIN_DETAIL

inline bool finds_driver(const program_outcome& outcome) {
  return any_of(outcome.files, [](const found_file& found) {
    return found.is_mapped && found.file->name.entry == &catalog::driver();
  });
}

/// Whether the interpreter would start, and would load that file.
inline bool would_load(simulation& world, const os::loader_environment& environment,
                       const string& path) {
  predicted_process process(world, environment);
  return process.start().problems.empty() &&
         (path.empty() || process.load_path(world.search.files.open(path)).problems.empty());
}

/// An entry of the loader's path may also serve the interpreter, or a package that has nothing to
/// do with CUDA, as it does mpi4py with MPI.
inline bool spares_other_files(const program_list& list,
                               const os::loader_environment& environment) {
  simulation& world = *list.world;
  strings paths = {""};
  for (const distribution& wheel :
       list.installed ? list.installed->visible : vector<distribution>{}) {
    if (!is_nvidia_wheel(*list.installed, wheel))
      paths.append(list.installed->contents_of(wheel).natives.paths);
  }
  return all_of(paths, [&](const string& path) {
    return would_load(world, environment, path) || !would_load(world, world.environment, path);
  });
}

/// Whether no program has a problem in `environment` that it has not now, or loses a real driver.
inline bool spares_programs(const program_list& list, const os::loader_environment& environment) {
  for (const predicted_program& predicted : list.programs) {
    const vector<problem>& now = predicted.outcome.problems;
    if (predicted.outcome.seen_failure) continue;
    const program_outcome changed = predicted.predict_in(*list.world, environment);
    const auto is_old = [&](const problem& wrong) { return has_problem(now, wrong); };
    if (!all_of(changed.problems, is_old)) return false;
    const bool has_stub =
        any_of(now, [](const problem& wrong) { return wrong.kind == problem_kind::link_stub; });
    if (finds_driver(predicted.outcome) && !finds_driver(changed) && !has_stub) return false;
  }
  return true;
}

inline bool does_no_harm(const program_list& list, const os::loader_environment& environment) {
  const string key = cat({environment.library_path, "\n", environment.preload});
  return list.world->harmless_environments.of(key, [&](bool& is_harmless) {
    is_harmless = spares_programs(list, environment) && spares_other_files(list, environment);
  });
}

/// The entry of LD_LIBRARY_PATH or LD_PRELOAD that brings a file in; empty if none does.
inline string entry_of(const os::loader_environment& environment, const found_file& found) {
  if (!found.is_preload) {
    const bool is_from_path = found.rule == loader_rule::library_path;
    return is_from_path ? entry_leading_to(environment.library_path, *found.file) : "";
  }
  for (const string_view entry : split(environment.preload, " :")) {
    if (os::file_name(entry) == os::file_name(found.file->path)) return entry;
  }
  return {};
}

/// An environment with some entries less, and the command that makes it so.
struct cleaned_environment {
  os::loader_environment environment;
  fix command;
};

inline cleaned_environment without(os::loader_environment environment, const strings& entries,
                                   bool are_preloads) {
  string& list = are_preloads ? environment.preload : environment.library_path;
  list = without_entries(list, entries, are_preloads ? " :" : os::loader_path_separators);
  return {environment,
          assign_variable(are_preloads ? "LD_PRELOAD" : os::loader_path_variable, list)};
}

/// The files of NVIDIA's that a problem is about.
inline vector<const found_file*> files_in(const program_outcome& outcome, const problem& wrong) {
  vector<const found_file*> files;
  for (const string* path : {&wrong.file, &wrong.other_file, &wrong.importer}) {
    if (const found_file* found = outcome.find(*path)) files.push_back(found);
  }
  return files;
}

/// The entries that bring in a file which one of the program's problems is about.
inline strings entries_at_fault(const os::loader_environment& environment,
                                const program_outcome& outcome, bool are_preloads) {
  strings entries;
  for (const problem& wrong : outcome.problems) {
    for (const found_file* found : files_in(outcome, wrong.cause ? *wrong.cause : wrong)) {
      if (found->is_preload != are_preloads) continue;
      // One part of cuDNN may come from an entry, and bring the next by its own run path.
      const string entry = are_preloads ? entry_of(environment, *found)
                                        : entry_leading_to(environment.library_path, *found->file);
      if (!entry.empty()) add_once(entries, entry);
    }
    // The file at fault need not be NVIDIA's, as an old libstdc++ is not.
    library_file other;
    other.path = wrong.kind == problem_kind::would_open_other_part
                     ? wrong.other_file
                     : (wrong.cause ? *wrong.cause : wrong).file;
    if (are_preloads || other.path.empty() ||
        (other.path == wrong.file && outcome.find(other.path)))
      continue;
    const string entry = entry_leading_to(environment.library_path, other);
    if (!entry.empty()) add_once(entries, entry);
  }
  return entries;
}

/// A command that edits a variable, and the problems that are left after it.
struct variable_cure {
  fix command;
  vector<problem> remaining;
};

/// If so, a variable that is exported in the doctor's shell does not decide what it loads.
inline bool has_launcher(const program_list& list, const predicted_program& predicted) {
  return predicted.environment.library_path != list.world->environment.library_path;
}

/// Taking one entry off may only uncover the next, as where two toolkits are on the path.
inline optional<variable_cure> cure_by_removal(const program_list& list,
                                               const predicted_program& predicted, strings entries,
                                               bool are_preloads) {
  constexpr int most_rounds = 4;
  for (int round = 0; round < most_rounds; ++round) {
    cleaned_environment cleaned = without(predicted.environment, entries, are_preloads);
    if (!are_preloads && has_launcher(list, predicted))
      cleaned.command =
          fix(fix_action::edit_launcher, {os::loader_path_variable, join(entries, ", ")});
    const program_outcome changed = predicted.predict_in(*list.world, cleaned.environment);
    const bool helps = changed.problems.size() < predicted.outcome.problems.size();
    if (helps && (has_launcher(list, predicted) || does_no_harm(list, cleaned.environment))) {
      return variable_cure{cleaned.command, changed.problems};
    }
    const strings uncovered = entries_at_fault(cleaned.environment, changed, are_preloads);
    if (uncovered.empty()) break;
    entries.append(uncovered);
  }
  return std::nullopt;
}

/// The removal that leaves the fewest problems, and of those the smallest.
inline optional<variable_cure> find_variable_cure(const program_list& list,
                                                  const predicted_program& predicted) {
  optional<variable_cure> best;
  for (const bool are_preloads : {true, false}) {
    const strings all = entries_at_fault(predicted.environment, predicted.outcome, are_preloads);
    vector<strings> choices;
    for (const string& entry : all) choices.push_back({entry});
    if (all.size() > 1) choices.push_back(all);
    for (const strings& entries : choices) {
      optional<variable_cure> cure = cure_by_removal(list, predicted, entries, are_preloads);
      if (cure && (!best || cure->remaining.size() < best->remaining.size()))
        best = std::move(cure);
    }
  }
  return best;
}

/// Puts the directories of `files` first on the loader's path, if that cures the program.
inline optional<fix> cure_by_addition(const program_list& list, const predicted_program& predicted,
                                      const vector<library_file*>& files) {
  constexpr std::size_t most_directories = 2;  // more are better left to cuload run
  strings directories;
  for (const library_file* file : files) add_once(directories, file->directory());
  if (directories.size() > most_directories || has_launcher(list, predicted)) return std::nullopt;
  os::loader_environment environment = list.world->environment;
  const string rest = without_entries(environment.library_path, directories);
  if (!rest.empty()) directories.push_back(rest);
  environment.library_path = join(directories, os::list_separator);
  if (!predicted.predict_in(*list.world, environment).problems.empty()) return std::nullopt;
  if (!does_no_harm(list, environment)) return std::nullopt;
  return assign_variable(os::loader_path_variable, environment.library_path);
}

/// Where the entry with the faulty copies has to stay, the environment's own go before it.
inline optional<variable_cure> cure_by_precedence(const program_list& list,
                                                  const predicted_program& predicted) {
  vector<library_file*> better;
  for (const problem& wrong : predicted.outcome.problems) {
    for (const found_file* found : files_in(predicted.outcome, wrong)) {
      if (found->rule != loader_rule::library_path || !found->file->name.listed()) continue;
      if (library_file* own = copy_in_environment(list.world->search, found->file->name))
        better.push_back(own);
    }
  }
  const optional<fix> command =
      better.empty() ? std::nullopt : cure_by_addition(list, predicted, better);
  return command ? optional<variable_cure>({*command, {}}) : std::nullopt;
}

/// For a file that has a newer runtime of its own, and gets the one that the process loaded first.
inline optional<variable_cure> cure_by_preload(const program_list& list,
                                               const predicted_program& predicted) {
  const problem* shadowed = find_if(predicted.outcome.problems, [](const problem& wrong) {
    return wrong.kind == problem_kind::cxx_runtime_too_old && !wrong.other_file.empty();
  });
  if (!shadowed || has_launcher(list, predicted)) return std::nullopt;
  os::loader_environment environment = predicted.environment;
  environment.preload = trim(cat({shadowed->other_file, ":", environment.preload}), ":");
  const program_outcome changed = predicted.predict_in(*list.world, environment);
  if (has_problem(changed.problems, *shadowed) || contains(shadowed->other_file, " ") ||
      !does_no_harm(list, environment))
    return std::nullopt;
  return variable_cure{assign_variable("LD_PRELOAD", environment.preload), changed.problems};
}

/// What `cuload run` makes of a plan: ld.so is redirected, and on Windows PATH is all there is.
inline os::loader_environment environment_under_run(os::loader_environment environment,
                                                    const plan& planned) {
  constexpr os::per_platform<bool> can_redirect = {true, false};
  strings directories;
  vector<os::redirection> redirections = environment.redirections;
  for (const library_info& library : planned.libraries()) {
    add_once(directories, os::parent(library.path));
    redirections.push_back({library.soname, library.path});
  }
  if (can_redirect.here()) {
    environment.redirections = redirections;
    return environment;
  }
  directories.push_back(environment.library_path);
  environment.library_path = join(directories, os::list_separator);
  return environment;
}

/// `cuload run` starts no program to find out, so it has to be told what only a real start shows.
inline strings options_for_what_was_seen(simulation& world, const predicted_program& predicted) {
  const program& user = predicted.user;
  if (!predicted.seen && predicted.earlier_package.empty()) return {};
  program_outcome foreseen;
  if (!user.is_process)
    foreseen = predict_program(world, user, {world.environment, predicted.host});
  strings options;
  for (const asked_library& asked : predicted.outcome.asked) {
    const auto is_same = [&](const asked_library& other) {
      return other.name.name == asked.name.name;
    };
    const bool is_faulty = any_of(predicted.outcome.problems, [&](const problem& wrong) {
      return os::file_name(wrong.file) == asked.name.soname;
    });
    if ((asked.is_required || is_faulty) && none_of(foreseen.asked, is_same))
      add_once(options, head_name(asked.name).soname);
  }
  if (foreseen.problems.empty() && foreseen.doubts.empty() && user.cuda != 0)
    options.append(strings{"--cuda", cat({user.cuda})});
  return options;
}

/// The command for that program, with the options that give it the doctor's own search path.
inline fix run_command(simulation& world, const predicted_program& predicted) {
  const program& user = predicted.user;
  strings options = options_for_what_was_seen(world, predicted);
  if (!user.is_process) options.append(strings{"--for", user.name});
  const string& python = world.environment.program;
  const bool is_in_same_site = !user.site.empty() && starts_with(own_module_path(), user.site);
  if (!python.empty() && !is_in_same_site && !world.python_is_implied)
    options.append(strings{"--python", python});
  for (const search_step& step : access::data(world.paths)) {
    if (step.directory.empty() || step.may_be_absent) continue;
    options.push_back(step.from == source::site_packages ? "--site-packages" : "--path");
    options.push_back(step.directory);
  }
  return fix(fix_action::run_with_cuload).with_arguments(options);
}

inline optional<fix> cure_by_run(const program_list& list, const predicted_program& predicted) {
  simulation& world = *list.world;
  request asked = request_for(world, predicted.user, predicted.outcome, {});
  asked.fresh_process(world.environment.program);
  const std::optional<plan> planned = plan_of_request(world, asked);
  if (!planned) return std::nullopt;
  const os::loader_environment changed = environment_under_run(predicted.environment, *planned);
  if (!predicted.predict_in(world, changed).problems.empty()) return std::nullopt;
  return run_command(world, predicted);
}

CULOAD_END_DETAIL
