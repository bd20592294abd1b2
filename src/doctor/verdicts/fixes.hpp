// Gives each of a program's problems its fixes: chooses between an install, a change to a variable
// and `cuload run`.
#pragma once

#include "advice/actions.hpp"
#include "advice/trial.hpp"
#include "cures.hpp"
#include "file_fixes.hpp"
#include "install_fixes.hpp"
#include "requirement_fixes.hpp"

CULOAD_BEGIN_DETAIL

/// Whether a file's run path has the directory that a library's wheel is installed in.
inline bool leads_to_wheel(const library_file& file, const catalog::entry& library, int cuda) {
  const string directory = after(wheel_directory_of(library, cuda), "nvidia");
  return !file.error && any_of(file.contents->rpath, [&](string_view entry) {
    return contains(entry, directory) && (starts_with(entry, "$") || contains(entry, "-packages"));
  });
}

/// Whether the program finds the wheels of these libraries in its own environment. With none, any.
inline bool reaches_wheels(search_context& search, const program& user,
                           const vector<library_name>& libraries) {
  if (user.files.empty()) return !user.is_process;
  // A wheel's Python code looks for the libraries of the CUDA in its name.
  const int named = user.wheel ? major_in_wheel_name(user.wheel->name) : 0;
  if (!user.framework && (named == 0 || named == user.cuda) &&
      preloading_in(search.directories, user) == preloading::of_nvidia_wheels)
    return true;
  const auto has_cuload = [&](const library_file* file) {
    return !file->error && has_cuload_inside(search.files, *file);
  };
  if (!user.framework && any_of(user.files, has_cuload)) return true;
  const auto is_preloaded = [&](string_view library) {
    return user.framework && any_of(user.framework->steps, [&](const catalog::step_row& step) {
             return is_preloading(step) && (library.empty() || has_word(step.libraries, library)) &&
                    has_step(search, user, step);
           });
  };
  if (libraries.empty()) return is_preloaded("") || has_wheels_on_rpath(user);
  return all_of(libraries, [&](const library_name& name) {
    return is_preloaded(name.name) || any_of(user.files, [&](const library_file* file) {
             return leads_to_wheel(*file, *name.entry, user.cuda);
           });
  });
}

inline bool installs_packages(const fix& advice) {
  return advice.action == fix_action::pip_install || advice.action == fix_action::pip_upgrade ||
         advice.action == fix_action::pip_reinstall || advice.action == fix_action::conda_install;
}

/// Whether the program would find the libraries that a command installs.
inline bool reaches_result(search_context& search, const predicted_program& predicted,
                           const fix& command, const vector<library_name>& libraries) {
  if (!takes_requirements(command.action)) return predicted.user.is_from_conda;
  if (command.tool->program == installer::kind::pip_into_directory) return false;
  // A framework's run path serves its extensions only for what it requires and loads itself.
  const auto is_loaded_by_host = [&](const library_name& name) {
    const auto is_on_it = [&](const pin& held) { return is_pin_on(held, *name.entry); };
    if (none_of(predicted.host->pins, is_on_it)) return false;
    return any_of(predicted.host->framework->steps, [&](const catalog::step_row& step) {
      return has_word(step.libraries, name.name) || has_word(step.libraries, head_name(name).name);
    });
  };
  return reaches_wheels(search, predicted.user, libraries) ||
         (predicted.host && all_of(libraries, is_loaded_by_host) &&
          reaches_wheels(search, *predicted.host, libraries));
}

/// `run`, told where a command has installed its wheels if that is not on the search path.
inline fix run_after(const fix& command, fix run) {
  if (command.tool->program != installer::kind::pip_into_directory) return run;
  return run.with_arguments(strings{"--site-packages", command.tool->target});
}

/// Whether a copy in the environment would be found in place of the files in a problem.
inline bool outranks_environment(const vector<const found_file*>& files) {
  return any_of(files, [](const found_file* found) {
    return found->is_preload || found->rule == loader_rule::library_path;
  });
}

inline bool still_has(search_context& search, const predicted_program& predicted,
                      const vector<problem>& remaining, const problem& wrong) {
  return any_of(remaining, [&](const problem& other) {
    return is_same_problem(underlying_problem(search, predicted, other), wrong);
  });
}

/// What has been worked out once for all of a program's problems.
struct program_cures {
  optional<variable_cure> by_variable;
  optional<fix> by_run;
  fix run_afterwards;  // for once the rest has been fixed
};

inline advised_problem advise_on_file(search_context& search, const predicted_program& predicted,
                                      const program_cures& cures, const problem& wrong) {
  const vector<const found_file*> files = files_in(predicted.outcome, wrong);
  const bool is_cured_by_variable =
      cures.by_variable && !wrong.file.empty() &&
      !still_has(search, predicted, cures.by_variable->remaining, wrong);
  if (is_cured_by_variable) return {wrong, {cures.by_variable->command}};

  advised_problem advised = {wrong, fixes_for_program_file(search, predicted.user, wrong)};
  if (files.empty() || !installs_packages(advised.advice.front())) return advised;
  const bool is_replaced = is_of_environment(search, *files[0]->file);
  const bool reaches =
      reaches_result(search, predicted, advised.advice.front(), {files[0]->file->name});
  // Its own copy is whole, and something has loaded the other first.
  const bool is_idle =
      cures.by_run && has_wheel_for_cuda(search, files[0]->file->name, predicted.user.cuda);
  if (is_replaced || (reaches && !outranks_environment(files) && !is_idle)) return advised;
  // The program would not find a new copy. If cuload run works, there is a good one already.
  if (cures.by_run) return {wrong, {}};
  advised.next_step = run_after(advised.advice.front(), cures.run_afterwards);
  return advised;
}

inline advised_problem advise_on_unreached(const program_list& list,
                                           const predicted_program& predicted,
                                           const program_cures& cures,
                                           const vector<library_file*>& files) {
  strings names;
  for (const library_file* file : files) {
    const string_view family = file->name.entry->family;
    add_once(names, family.empty() ? file->name.name : family);
  }
  advised_problem advised = {
      problem_with(*files.front(), problem_kind::libraries_out_of_reach)
          .saying("it needs {names:titles}, which it will not find: neither its RPATH or RUNPATH "
                  "nor the system loader's path leads to {file}")
          .with_names(names),
      {}};
  if (cures.by_run) advised.advice.push_back(*cures.by_run);
  if (const auto cure = cure_by_addition(list, predicted, files)) advised.advice.push_back(*cure);
  if (advised.advice.empty()) advised.next_step = cures.run_afterwards;
  return advised;
}

inline program_cures find_cures(const program_list& list, const predicted_program& predicted,
                                const sorted_problems& sorted) {
  const fix run = run_command(*list.world, predicted);
  if (predicted.outcome.seen_failure) return {{}, {}, run};
  optional<variable_cure> by_variable = find_variable_cure(list, predicted);
  if (!by_variable) by_variable = cure_by_precedence(list, predicted);
  if (!by_variable) by_variable = cure_by_preload(list, predicted);
  // No search would find what is not installed.
  if (!sorted.not_installed.empty()) return {std::move(by_variable), {}, run};
  return {std::move(by_variable), cure_by_run(list, predicted), run};
}

inline vector<advised_problem> advise_on_libraries(const program_list& list,
                                                   const predicted_program& predicted) {
  search_context& search = list.world->search;
  const program& user = predicted.user;
  const sorted_problems sorted = sort_problems(search, predicted);
  if (auto replaced = advise_on_replaced_build(list, user, sorted.other_cuda)) return {*replaced};
  const program_cures cures = find_cures(list, predicted, sorted);

  vector<advised_problem> advised = advise_on_missing(search, predicted, sorted);
  for (const problem& wrong : sorted.of_files) {
    advised.push_back(advise_on_file(search, predicted, cures, wrong));
  }
  vector<library_name> missed = sorted.not_installed;
  for (const problem& wrong : predicted.outcome.problems) {
    const library_name name = catalog::identify(wrong.library);
    if (is_absence(wrong) && name.listed() &&
        !catalog::identify(os::file_name(wrong.importer)).listed())
      missed.push_back(name);
  }
  for (advised_problem& item : advised) {
    if (missed.empty() || item.advice.empty() || !item.advice.front().tool ||
        sets_loader_path(item.advice.front()))
      continue;
    const fix command = last_step_of(item.advice.front());
    if (!reaches_result(search, predicted, command, missed) ||
        outranks_environment(sorted.in_the_way))
      item.next_step = run_after(command, cures.run_afterwards);
  }
  for (advised_problem& item : advised) {
    if (!cures.by_run) continue;
    // A command comes before advice that is none.
    const bool is_conflict =
        !item.advice.empty() && item.advice[0].action == fix_action::separate_environments;
    item.advice.insert(is_conflict ? 0 : item.advice.size(), *cures.by_run);
  }
  if (!sorted.out_of_reach.empty()) {
    advised.push_back(advise_on_unreached(list, predicted, cures, sorted.out_of_reach));
  }
  for (advised_problem& item : advised) {
    if (!predicted.works_after.empty())
      item.advice.push_back(fix(fix_action::import_first, {predicted.works_after, user.name}));
  }
  return advised;
}

/// The entry goes, or if it serves something else, the package's own directory goes before it.
inline fix fix_for_shadowed_file(const program_list& list, const predicted_program& predicted,
                                 const problem& wrong) {
  const string& path = predicted.environment.library_path;
  const string entry = entry_leading_to(path, list.world->search.files.open(wrong.file));
  const cleaned_environment cleaned = without(predicted.environment, {entry}, false);
  if (does_no_harm(list, cleaned.environment)) return cleaned.command;
  return assign_variable(os::loader_path_variable,
                         cat({os::parent(wrong.other_file), os::list_separator, path}));
}

inline vector<advised_problem> advise(const program_list& list,
                                      const predicted_program& predicted) {
  const vector<problem>& problems = predicted.outcome.problems;
  if (problems.empty()) return {};
  if (predicted.outcome.seen_cure) return {{problems.front(), {*predicted.outcome.seen_cure}}};
  if (auto unwanted = advise_on_unwanted_release(list, predicted)) return {*unwanted};
  if (problems.front().kind == problem_kind::failed_when_run)
    return {{problems.front(), fixes_for_seen_failure(list, predicted, problems.front())}};
  if (problems.front().kind == problem_kind::own_file_shadowed)
    return {{problems.front(), {fix_for_shadowed_file(list, predicted, problems.front())}}};
  // Nothing else about an extension matters until it suits its framework.
  vector<advised_problem> advised;
  for (const problem& wrong : problems) {
    optional<advised_problem> own = advise_on_leftover(list.world->search, predicted.user, wrong);
    if (!own) own = advise_on_extension(list, predicted, wrong);
    if (!own) own = advise_on_supplier(list.world->search, predicted, wrong);
    if (!own) own = advise_on_absent_supplier(list.world->search, predicted.user, wrong);
    if (own) advised.push_back(*own);
  }
  return advised.empty() ? advise_on_libraries(list, predicted) : advised;
}

/// Both packages have to get one set of libraries, and the first to be imported has chosen its own.
inline advised_problem advise_on_order(const program_list& list, const predicted_program& after) {
  const problem& first = after.outcome.problems.front();
  advised_problem advised = {underlying_problem(list.world->search, after, first), {}};
  vector<library_file*> chosen;
  for (const found_file& found : after.earlier_files) {
    const auto is_about_it = [&](const found_file* other) {
      return head_name(other->file->name).name == found.file->name.name;
    };
    if (any_of(files_in(after.outcome, advised.what), is_about_it)) chosen.push_back(found.file);
  }
  if (const optional<fix> cure = cure_by_run(list, after)) advised.advice.push_back(*cure);
  if (const optional<fix> cure =
          chosen.empty() ? std::nullopt : cure_by_addition(list, after, chosen))
    advised.advice.push_back(*cure);
  advised.advice.push_back(fix(fix_action::use_two_processes));
  advised.order = &after;
  return advised;
}

CULOAD_END_DETAIL
