// Gives each of a program's problems its fixes.
#pragma once

#include "program_cures.hpp"

CULOAD_BEGIN_DETAIL

struct advised_problem {
  problem what;
  fixes advice;
  std::optional<fix> next_step = {};  // without which the program would not find what is installed
};

/// `copy` is null for a library that is not installed.
inline blamed_library blame_for(search_context& search, const program& user,
                                const library_name& name, library_file* copy) {
  blamed_library blamed;
  blamed.name = name;
  blamed.releases = user.cuda == 0 ? catalog::cuda_of(name) : cuda_range::of_major(user.cuda);
  blamed.cuda_was_given = user.cuda != 0;
  blamed.prefers_conda = user.is_from_conda;
  // An installer for wheels is given the pins themselves.
  if (user.is_from_conda) blamed.rule.allowed = *constraint::parse(floor_for(user, name));
  if (copy) {
    blamed.path = copy->path;
    blamed.origin = facts_of(search, *copy).origin;
    const bool is_among_wheels = !site_packages_above(search.directories, copy->path).empty();
    blamed.from = is_among_wheels ? source::site_packages : source::system;
  }
  std::string own_file = user.wheel ? user.wheel->directory : "";
  if (!user.files.empty()) own_file = user.files.front()->path;
  blamed.packages = read_packaging(search, blamed, copy, own_file);
  return blamed;
}

/// Whether the program finds a library that is installed into its own environment.
inline bool reaches_environment(directory_cache& directories, const program& user) {
  if (user.is_from_conda || user.files.empty()) return true;
  if (user.framework) {
    for (const catalog::step_row& step : user.framework->steps) {
      const bool preloads = step.does >= catalog::step_kind::preload_first_match;
      if (preloads && has_step(user, step)) return true;
    }
  } else if (may_preload(directories, user)) {
    return true;
  }
  return std::any_of(user.files.begin(), user.files.end(), [](const library_file* file) {
    return !file->error && has_wheels_on_rpath(*file);
  });
}

inline bool installs_wheels(const fix& advice) {
  return advice.action == fix_action::pip_install || advice.action == fix_action::pip_upgrade ||
         advice.action == fix_action::conda_install;
}

/// Whether another CUDA's wheel is installed that the pinned one would overwrite.
inline bool would_overwrite(search_context& search, const pin& held) {
  if (!has_word(catalog::wheels_share_directory, held.library->wheel)) return false;
  for (const location* where : locations_with_wheels(search)) {
    for (const distribution& wheel : wheels_of(search.directories, where->path, *held.library)) {
      if (canonical_name(wheel.name) != held.package) return true;
    }
  }
  return false;
}

/// The extra that requires all of `missing`; empty if there is none.
inline std::string extra_with(const program& user, const std::vector<library_name>& missing) {
  for (const pin& first : user.pins) {
    const auto is_in_extra = [&](const library_name& name) {
      return std::any_of(user.pins.begin(), user.pins.end(), [&](const pin& held) {
        return held.extra == first.extra && is_pin_on(held, *name.entry) && concerns(held, user);
      });
    };
    if (!first.extra.empty() && std::all_of(missing.begin(), missing.end(), is_in_extra)) {
      return first.extra;
    }
  }
  return {};
}

/// "tensorflow[and-cuda]==2.22.0", and the other packages' pins on the wheels that it brings, which
/// an installer would not look at. Empty if that could do harm.
inline strings requirements_with_extra(search_context& search, const program& user,
                                       const std::string& extra) {
  if (extra.empty() || !user.wheel) return {};
  const std::string own = canonical_name(user.wheel->name);
  strings requirements = {cat({own, "[", extra, "]==", user.wheel->release})};
  const std::vector<pin>& all = installed_pins(search);
  for (const pin& held : user.pins) {
    if (held.extra != extra) continue;
    const agreed_versions agreed = agree_on(held.package, "", all);
    if (agreed.conflict || would_overwrite(search, held)) return {};
    if (!can_be_met(joined(agreed.versions, held.versions))) return {};
    const std::string versions = specifier_of(agreed.versions);
    if (versions != specifier_of(held.versions)) requirements.push_back(held.package + versions);
  }
  return requirements;
}

/// Returns false unless one command can install both.
inline bool merge_install(fix& command, const fix& more) {
  const bool takes_many = command.action == fix_action::pip_install ||
                          command.action == fix_action::conda_install ||
                          command.action == fix_action::apt_install;
  if (!takes_many || command.action != more.action) return false;
  for (const std::string& argument : more.arguments) add_once(command.arguments, argument);
  return true;
}

/// One problem for all that one command installs.
inline std::vector<advised_problem> advise_on_missing(search_context& search, const program& user,
                                                      const sorted_problems& sorted) {
  std::vector<advised_problem> advised;
  for (const library_name& name : sorted.not_installed) {
    fixes advice = install_fixes(blame_for(search, user, name, nullptr));
    // The program does not ask cuload where to look.
    if (advice.size() > 1 && advice.back().action == fix_action::name_other_copy) advice.pop_back();
    const auto merges = [&](advised_problem& other) {
      return merge_install(other.advice[0], advice[0]);
    };
    const auto merged = std::find_if(advised.begin(), advised.end(), merges);
    if (merged != advised.end()) {
      merged->what.names.push_back(name.name);
      continue;
    }
    problem missing = problem(problem_kind::libraries_not_installed).with_names({name.name});
    if (user.cuda != 0) missing.expected = cat({user.cuda});
    if (sorted.other_cuda != 0) missing.found = cat({sorted.other_cuda});
    advised.push_back({std::move(missing), std::move(advice)});
  }
  const bool is_one_install =
      advised.size() == 1 && advised[0].advice[0].action == fix_action::pip_install;
  if (is_one_install && sorted.not_installed.size() > 1) {
    const strings with_extra =
        requirements_with_extra(search, user, extra_with(user, sorted.not_installed));
    if (!with_extra.empty()) advised[0].advice[0].arguments = with_extra;
  }
  return advised;
}

inline fixes fixes_for_bundled_driver(const problem& wrong) {
  const std::string soname = driver_soname();
  if (wrong.library == soname || wrong.importer.empty()) {
    return {fix(fix_action::remove_bundled_driver, {wrong.file})};
  }
  return {fix(fix_action::link_system_driver, {wrong.library, soname, wrong.importer})};
}

/// For one of the program's own files, or a library that is not NVIDIA's.
inline fixes fixes_for_other_file(search_context& search, const program& user,
                                  const problem& wrong) {
  const std::string& path = wrong.cause ? wrong.cause->file : wrong.file;
  if (is_absence(wrong)) return {fix(fix_action::install_provider, {wrong.library})};
  if (reason_of(wrong) == reason::host_too_old) return {fix(fix_action::use_newer_system)};
  const std::optional<distribution> wheel = owner_of(search.directories, path);
  if (!wheel || user.is_from_conda || !user.wheel)
    return {fix(fix_action::reinstall_provider, {path})};
  const packaging known = blame_for(search, user, {}, nullptr).packages;
  return {reinstall_wheel(known, wheel->name, wheel->release)};
}

inline bool has_wheel_for_cuda(search_context& search, const library_name& name, int cuda) {
  library_file* usable = usable_copy(search, name, cuda);
  return usable && facts_of(search, *usable).origin.manager == package_manager::pip;
}

/// For another CUDA's wheel that the program takes, though its own is installed in another
/// directory.
inline fixes fixes_for_shadowing_wheel(const blamed_library& blamed) {
  const std::string& wheel = blamed.origin.name;
  const pin* needed = first_pin_on(blamed.packages, wheel);
  if (!needed) return {fix(fix_action::pip_uninstall, {wheel}).by(blamed.packages.for_wheels)};
  const std::string own = wheel_for(*blamed.name.entry, blamed.releases);
  return {fix(fix_action::separate_environments, {needed->holder, wheel, own})};
}

inline fixes fixes_for_program_file(search_context& search, const program& user,
                                    const problem& wrong) {
  if (wrong.kind == problem_kind::driver_bundled) return fixes_for_bundled_driver(wrong);
  if (wrong.kind == problem_kind::framework_has_other_cuda) {
    return {fix(fix_action::use_build_for_cuda, {user.name, wrong.expected})};
  }
  if (wrong.file.empty()) return fixes_for_other_file(search, user, wrong);
  library_file& file = search.files.open(wrong.file);
  const library_name name = file.claimed_name().listed() ? file.claimed_name() : file.name;
  if (!name.listed()) return fixes_for_other_file(search, user, wrong);
  if (name.entry->is_driver && wrong.kind == problem_kind::missing_symbol) {
    return {fix(fix_action::update_driver)};
  }

  if (user.cuda != 0 && wrong.kind == problem_kind::program_has_other_cuda &&
      !catalog::cuda_of(name).has_major(user.cuda)) {
    return {fix(fix_action::use_build_for_cuda, {user.name, user.cuda})};  // it links both majors
  }

  blamed_library blamed = blame_for(search, user, name, &file);
  blamed.is_lost = wrong.kind == problem_kind::missing_from_wheel;
  if (wrong.kind == problem_kind::too_old_to_link) {
    blamed.rule.allowed = *constraint::parse(">=" + wrong.expected);
  }
  // An installer would take its own package for whole, whatever has been put in place of its file.
  const bool is_packaged = blamed.origin.manager != package_manager::none;
  const reason why = reason_of(wrong);
  const bool was_replaced = why == reason::soname_mismatch || why == reason::stub ||
                            facts_of(search, file).check >= claim_check::doubted;
  if (is_packaged && was_replaced && blamed.origin.rivals.empty()) return {reinstall_fix(blamed)};
  const bool shadows_own = wrong.kind == problem_kind::program_has_other_cuda &&
                           blamed.origin.manager == package_manager::pip &&
                           blamed.origin.rivals.empty() &&
                           has_wheel_for_cuda(search, name, user.cuda);
  if (shadows_own) return fixes_for_shadowing_wheel(blamed);
  fixes advice = fixes_for(wrong, blamed);
  if (advice.size() > 1 && advice.back().action == fix_action::name_other_copy) advice.pop_back();
  return advice;
}

/// Whether a copy in the environment would be found in place of the files in a problem.
inline bool outranks_environment(const std::vector<const found_file*>& files) {
  return std::any_of(files.begin(), files.end(), [](const found_file* found) {
    return found->is_preload || found->rule == loader_rule::library_path;
  });
}

inline bool still_has(search_context& search, const predicted_program& predicted,
                      const std::vector<problem>& remaining, const problem& wrong) {
  return std::any_of(remaining.begin(), remaining.end(), [&](const problem& other) {
    return is_same_problem(underlying_problem(search, predicted, other), wrong);
  });
}

/// What has been worked out once for all of a program's problems.
struct program_cures {
  std::optional<variable_cure> by_variable;
  std::optional<fix> by_run;
  fix run_afterwards;  // for once the rest has been fixed
  bool reaches_environment;
};

inline advised_problem advise_on_file(search_context& search, const predicted_program& predicted,
                                      const program_cures& cures, const problem& wrong) {
  const std::vector<const found_file*> files = files_in(predicted.outcome, wrong);
  const bool is_cured_by_variable =
      cures.by_variable && !files.empty() &&
      !still_has(search, predicted, cures.by_variable->remaining, wrong);
  if (is_cured_by_variable) return {wrong, {cures.by_variable->command}};

  advised_problem advised = {wrong, fixes_for_program_file(search, predicted.user, wrong)};
  if (files.empty() || !installs_wheels(advised.advice.front())) return advised;
  const bool is_replaced =
      facts_of(search, *files[0]->file).origin.manager != package_manager::none;
  if (is_replaced || (cures.reaches_environment && !outranks_environment(files))) return advised;
  // The program would not find a new copy. If cuload run works, there is a good one already.
  if (cures.by_run) return {wrong, {}};
  advised.next_step = cures.run_afterwards;
  return advised;
}

inline advised_problem advise_on_unreached(const program_list& list,
                                           const predicted_program& predicted,
                                           const program_cures& cures,
                                           const std::vector<library_file*>& files) {
  problem unreached = problem_with(*files.front(), problem_kind::libraries_out_of_reach);
  for (const library_file* file : files) {
    const string_view family = file->name.entry->family;
    add_once(unreached.names, family.empty() ? file->name.name : family);
  }
  advised_problem advised = {std::move(unreached), {}};
  if (cures.by_run) advised.advice.push_back(*cures.by_run);
  if (const auto cure = cure_by_addition(list, predicted, files)) advised.advice.push_back(*cure);
  if (advised.advice.empty()) advised.next_step = cures.run_afterwards;
  return advised;
}

inline std::vector<advised_problem> advise(const program_list& list,
                                           const predicted_program& predicted) {
  if (predicted.outcome.problems.empty()) return {};
  search_context& search = list.world->search;
  const program& user = predicted.user;
  const sorted_problems sorted = sort_problems(search, predicted);
  const program_cures cures = {find_variable_cure(list, predicted), cure_by_run(list, predicted),
                               run_command(*list.world, user),
                               reaches_environment(search.directories, user)};

  std::vector<advised_problem> advised = advise_on_missing(search, user, sorted);
  const bool would_miss = !cures.reaches_environment || outranks_environment(sorted.in_the_way);
  for (advised_problem& item : advised) {
    if (would_miss && installs_wheels(item.advice.front())) item.next_step = cures.run_afterwards;
  }
  for (const problem& wrong : sorted.of_files) {
    advised.push_back(advise_on_file(search, predicted, cures, wrong));
  }
  for (advised_problem& item : advised) {
    if (!cures.by_run) continue;
    // A command comes before advice that is none.
    const bool is_conflict =
        !item.advice.empty() && item.advice[0].action == fix_action::separate_environments;
    item.advice.insert(is_conflict ? item.advice.begin() : item.advice.end(), *cures.by_run);
  }
  if (!sorted.out_of_reach.empty()) {
    advised.push_back(advise_on_unreached(list, predicted, cures, sorted.out_of_reach));
  }
  return advised;
}

CULOAD_END_DETAIL
