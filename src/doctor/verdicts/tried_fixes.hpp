// Puts the installers' commands of all programs through one trial. What the trial needs to know of
// each program is worked out here. cures.hpp tries the other fixes, on the model of the loader.
#pragma once

#include "own_environment.hpp"

CULOAD_BEGIN_DETAIL

/// The least version of a wheel with which the doctor would pass a program.
inline version_clauses floor_on(const program& user, const string& wheel) {
  for (const pin& held : user.pins) {
    const version floor = enforced_floor(held);
    if (held.package == wheel && floor.known()) return {{comparison::at_least, cat({floor})}};
  }
  return {};
}

/// A program needs the files of the wheels that it takes its main libraries from.
inline void add_needs_of(search_context& search, const predicted_program& predicted,
                         fix_trial& trial) {
  const program& user = predicted.user;
  for (const found_file& found : predicted.outcome.files) {
    const library_name& name = found.file->name;
    const bool is_needed = found.is_used || !predicted.outcome.problems.empty();
    if (!is_needed || found.file->error || !is_core_library(name) || !name.entry->family.empty())
      continue;
    const package_origin& origin = facts_of(search, *found.file).origin;
    if (origin.manager != package_manager::pip || check_file(search, *found.file, user)) continue;
    const bool is_shared = !origin.rivals.empty() && user.cuda != 0;
    const string wheel =
        is_shared ? catalog::package_for(*name.entry, user.cuda) : canonical_name(origin.name);
    trial.add_need({user.name, wheel, floor_on(user, wheel)});
  }
}

/// The versions of the wheel at fault that would cure a problem, where the one that is installed is
/// the cause. Empty for any other problem.
inline optional<wheel_need> version_that_cures(search_context& search, const problem& wrong) {
  if (wrong.kind == problem_kind::version_outside_pin) {
    const optional<requirement> pinned = parse_requirement(wrong.expected);
    if (pinned) return wheel_need{"", pinned->name, pinned->versions};
  }
  if (reason_of(wrong) != reason::missing_symbol || wrong.file.empty()) return std::nullopt;
  library_file& file = search.files.open(wrong.file);
  if (file.error || is_link_within_family(wrong, file.name)) return std::nullopt;
  const release_facts& facts = facts_of(search, file);
  if (facts.origin.manager != package_manager::pip || facts.check >= claim_check::doubted)
    return std::nullopt;
  return wheel_need{
      "", canonical_name(facts.origin.name), {{comparison::greater, facts.origin.release}}};
}

/// A command's versions may be there only to keep another package's pin, and then give way.
inline version_clauses own_versions(const program& user, const wheel_need& goal) {
  const version_clauses floor = floor_on(user, goal.wheel);
  const version_clauses both = joined(goal.versions, floor);
  return can_be_met(both) ? both : floor;
}

/// What a command is to bring about, as far as NVIDIA's wheels go.
inline vector<wheel_need> goals_of(search_context& search, const predicted_program& predicted,
                                   const problem& wrong, const fix& command) {
  const string& holder = predicted.user.name;
  vector<wheel_need> goals;
  const auto add = [&](const string& spec, wheel_need::kind of) {
    const optional<requirement> asked = parse_requirement(spec);
    if (asked && is_library_wheel(asked->name))
      goals.push_back({holder, asked->name, asked->versions, of});
  };
  const span<string> words = command.arguments;
  if (command.action == fix_action::separate_environments) {
    add(words[1], wheel_need::kind::absence);
  } else if (command.action == fix_action::resolve_pins) {
    if (words[1].empty() || words[1] == holder) add(words[0] + words[2], wheel_need::kind::files);
    if (words[3] == holder) add(words[0] + words[4], wheel_need::kind::files);
  } else if (takes_requirements(command.action)) {
    const fix last = last_step_of(command);
    for (const string& spec : last.arguments) {
      if (last.action == fix_action::pip_uninstall) {
        add(spec, wheel_need::kind::absence);
      } else {
        add(last.action == fix_action::pip_reinstall ? string(package_in(spec)) : spec,
            wheel_need::kind::files);
      }
    }
  }
  // A damaged file that two wheels own is restored from the one for the program's own CUDA.
  for (wheel_need& goal : goals) {
    for (const string& rival :
         goal.of == wheel_need::kind::files ? rivals_of(goal.wheel) : strings{}) {
      if (major_in_wheel_name(rival) == predicted.user.cuda) goal = {holder, rival};
    }
  }
  const optional<wheel_need> newer = version_that_cures(search, wrong);
  for (wheel_need& goal : goals) {
    if (goal.of == wheel_need::kind::absence) continue;
    goal.versions =
        newer && newer->wheel == goal.wheel ? newer->versions : own_versions(predicted.user, goal);
  }
  return goals;
}

/// Whether it was tried on the model of the loader.
inline bool changes_no_package(const fix& advice) {
  return advice.action == fix_action::run_with_cuload || is_assignment(advice);
}

/// Whether the copy at fault is no wheel's, and the wheels are in order. Only the next step is
/// left.
inline bool is_needless(search_context& search, const advised_problem& advised,
                        const vector<wheel_need>& goals, const fix_trial& trial) {
  const string& file = advised.what.file;
  const auto is_met = [&](const wheel_need& goal) { return trial.now().meets(goal); };
  return advised.next_step && !file.empty() &&
         site_packages_above(search.directories, file).empty() && all_of(goals, is_met);
}

/// Keeps the fixes that pass, and gives a conflict if that leaves nothing that cures.
inline optional<need_conflict> try_fixes_of(search_context& search, const packaging& known,
                                            const predicted_program& predicted,
                                            advised_problem& advised, fix_trial& trial,
                                            vector<wheel_need>& all_goals) {
  optional<need_conflict> conflict;
  fixes kept;
  for (const fix& advice : advised.advice) {
    const bool is_aside =
        advice.action == fix_action::separate_environments && &advice != advised.advice.begin();
    if (is_aside) continue;
    const vector<wheel_need> goals = goals_of(search, predicted, advised.what, advice);
    if (goals.empty() && !takes_requirements(advice.action)) {
      kept.push_back(advice);
      continue;
    }
    const bool is_elsewhere =
        advice.tool && advice.tool->program == installer::kind::pip_into_directory;
    if (!is_elsewhere && is_needless(search, advised, goals, trial)) {
      kept.push_back(*std::exchange(advised.next_step, std::nullopt));
      continue;
    }
    for (const wheel_need& goal : is_elsewhere ? vector<wheel_need>{} : goals)
      trial.note_unmet(goal);
    trial_result tried = trial.attempt(known, advice, predicted.user.name, goals);
    if (tried.command && kept.empty()) all_goals.append(goals);
    if (tried.command) kept.push_back(*tried.command);
    if (!tried.command && !tried.conflict && !advice.tool) kept.push_back(advice);
    if (&advice == advised.advice.begin()) conflict = std::move(tried.conflict);
  }
  advised.advice = kept;
  const bool has_cure =
      any_of(kept, [](const fix& one) { return one.tool || changes_no_package(one); });
  if (has_cure) return std::nullopt;
  return conflict;
}

/// If nothing can satisfy both it and another package, that is all that is said of a program.
inline void try_fixes_of(const program_list& list, const evidence& seen, program_verdict& judged,
                         fix_trial& trial) {
  const predicted_program& predicted = *judged.predicted;
  const packaging& known = packaging_for(list.world->search, predicted.user);
  vector<wheel_need> goals;
  for (advised_problem& advised : judged.problems) {
    const optional<need_conflict> conflict =
        try_fixes_of(list.world->search, known, predicted, advised, trial, goals);
    if (!conflict) continue;
    advised_problem only = {conflict_as_problem(*conflict, advised.what), {}};
    if (const auto sharing = find_build_that_shares(list, trial, predicted, seen)) {
      only = {only.what, sharing->commands, sharing->next_step};
    } else {
      advise_own_environment(list, predicted, *conflict, only);
    }
    judged.problems = {only};
    trial.leave_out(predicted.user.name);
    return;
  }
  trial.accept(goals);
}

inline bool lacks_cuda_in_framework(const advised_problem& advised) {
  return advised.what.kind == problem_kind::framework_lacks_cuda ||
         advised.what.kind == problem_kind::built_without_cuda;
}

/// A wheel that has overwritten a package is to be removed, so what it requires holds nothing back.
inline void leave_out_rival_builds(const vector<program_verdict>& programs, fix_trial& trial) {
  for (const program_verdict& judged : programs) {
    const program& user = judged.predicted->user;
    if (!user.framework && user.damage && user.damage->kind == problem_kind::overwritten_by_wheel)
      trial.leave_out(user.damage->found);
  }
}

inline void try_fixes(const program_list& list, const evidence& seen,
                      vector<program_verdict>& programs) {
  const auto needs_fix = [](const program_verdict& judged) { return judged.has_problem(); };
  if (none_of(programs, needs_fix)) return;
  search_context& search = list.world->search;
  fix_trial trial(search, [](const string& wheel) {
    const catalog::framework_row* row = framework_of(wheel);
    return row ? string(row->name) : wheel;
  });
  for (const auto* group : {&list.programs, &list.bystanders}) {
    for (const predicted_program& predicted : *group) add_needs_of(search, predicted, trial);
  }
  leave_out_rival_builds(programs, trial);
  for (program_verdict& judged : programs) {
    const program& root = root_of(*judged.predicted);
    if (!judged.problems.empty()) try_fixes_of(list, seen, judged, trial);
    for (advised_problem& advised : judged.problems) {
      // If its makers have no build of the extension for that CUDA, the framework moves.
      const bool is_stuck = advised.what.kind == problem_kind::framework_has_other_cuda &&
                            none_of(advised.advice, [](const fix& one) { return one.tool; }) &&
                            !root.is_from_conda &&
                            is_released_with(judged.predicted->user.name, root.name);
      if (!is_stuck && (!root.is_without_cuda || !lacks_cuda_in_framework(advised))) continue;
      const other_builds builds =
          find_other_builds(list, trial, root, seen, is_stuck ? judged.predicted->user.cuda : 0);
      if (!builds.commands.empty()) advised = {advised.what, builds.commands, builds.next_step};
    }
    if (!judged.misfits_machine()) continue;
    const program_verdict* of_root = verdict_of_root(programs, judged);
    // An extension that alone lacks code is not cured by another build of its framework.
    if (of_root ? of_root->misfits_machine() : judged.old_driver.has_value())
      judged.builds = find_other_builds(list, trial, root, seen);
  }
  const program_verdict* leader = find_if(
      programs, [](const program_verdict& judged) { return !judged.builds.commands.empty(); });
  for (program_verdict& judged : programs) {
    const program& user = judged.predicted->user;
    const auto is_for_new_cuda = [&](const pin& held) { return held.cuda == leader->builds.cuda; };
    if (leader && judged.misfits_machine() && follows_installed_cuda(user) &&
        any_of(user.pins, is_for_new_cuda))
      judged.builds = leader->builds;
  }
}

CULOAD_END_DETAIL
