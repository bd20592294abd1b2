// Two packages whose needs no install can meet together: the problem, and the way out.
#pragma once

#include "other_build.hpp"

CULOAD_BEGIN_DETAIL

/// What a new environment needs for one package to work in it. `goal` is what it cannot have here.
inline strings requirements_of_its_own(const program_list& list, const predicted_program& predicted,
                                       const wheel_need& goal) {
  search_context& search = list.world->search;
  const program& root = root_of(predicted);
  const catalog::build_row* build = find_if(catalog::builds, [&](const auto& row) {
    return row.framework == root.name && row.cuda == root.cuda && !row.extras.empty() &&
           is_same_minor(row.release, root.release);
  });
  strings requirements = {build ? requirement_for(*build, root.release)
                                : cat({root.wheel->name, "==", root.release})};
  for (const program* extension : extensions_of(list, root)) {
    if (is_from_usual_index(*extension->wheel))
      requirements.push_back(cat({extension->name, "==", extension->release}));
  }
  for (const asked_library& asked :
       predicted.host ? vector<asked_library>{} : predicted.outcome.asked) {
    const library_name head = head_name(asked.name);
    const bool is_brought = any_of(root.pins, [&](const pin& held) {
      return is_pin_on(held, *head.entry) && (build || held.extra.empty());
    });
    if (!asked.is_required || is_brought || head.entry->is_driver) continue;
    const blamed_library blamed = blame_for(search, root, head, nullptr);
    const string wheel = wheel_for(*head.entry, blamed.releases);
    const string versions =
        specifier_of(agree_on(wheel, constraint_on_wheel(blamed), root.pins).versions);
    if (!wheel.empty() && (wheel != goal.wheel || goal.versions.empty()))
      add_once(requirements, wheel + versions);
  }
  const auto says_it = [&](const pin& held) {
    return held.package == goal.wheel && (build || held.extra.empty()) && !held.versions.empty();
  };
  if (!goal.versions.empty() && none_of(root.pins, says_it))
    requirements.push_back(goal.wheel + specifier_of(simplified(goal.versions)));
  return requirements;
}

/// Whether the other package would come along into any environment.
inline bool cannot_do_without(const program_list& list, const predicted_program& predicted,
                              const string& other) {
  const program& user = predicted.user;
  if (predicted.host && predicted.host->name == other) return true;
  return user.wheel &&
         any_of(required_wheels(list.world->search.directories, *user.wheel,
                                python_sites(list.world->search), string()),
                [&](const distribution& wheel) { return canonical_name(wheel.name) == other; });
}

/// An environment beside the one that it is in. Nothing is removed from that one until the user has
/// seen the new one work.
inline void advise_own_environment(const program_list& list, const predicted_program& predicted,
                                   const need_conflict& conflict, advised_problem& advised) {
  if (cannot_do_without(list, predicted, conflict.other.holder)) {
    advised.advice = {fix(fix_action::change_one_of, {predicted.user.name, conflict.other.holder})};
    return;
  }
  search_context& search = list.world->search;
  const program& root = root_of(predicted);
  const installer& usual = packaging_for(search, root).for_wheels;
  installer tool = usual.project ? usual.project->plain : usual;
  const optional<python_environment> python =
      environment_above(search.directories, os::join(root.site, "*"));
  const bool can_name = root.wheel && is_from_usual_index(*root.wheel);
  if (!can_name || !python || !python->venv || root.is_from_conda || tool.target.empty()) {
    advised.advice = {fix(fix_action::use_own_environment, {root.name})};
    return;
  }
  constexpr os::per_platform<string_view> interpreter = {"bin/python", "Scripts/python.exe"};
  const string prefix = cat({python->prefix, "-", root.name});
  const installer inside = {
      tool.program == installer::kind::uv ? tool.program : installer::kind::pip,
      os::join(prefix, interpreter.here())};
  const fix install =
      by(inside, fix(fix_action::pip_install)
                     .with_arguments(requirements_of_its_own(list, predicted, conflict.own)));
  advised.advice = {by(tool, fix(fix_action::make_environment, {prefix})).followed_by(install)};
  const bool is_shadowed = any_of(predicted.outcome.files, [](const found_file& found) {
    return found.rule == loader_rule::library_path && !found.file->name.entry->is_driver;
  });
  strings own = {canonical_name(root.wheel->name)};
  for (const program* extension : extensions_of(list, root)) own.push_back(extension->name);
  const fix removal = by(usual, fix(fix_action::pip_uninstall).with_arguments(own));
  const action_id action = reaches_wheels(search, root, {}) && !is_shadowed
                               ? fix_action::use_environment
                               : fix_action::use_environment_under_run;
  advised.next_step = fix(action, {root.name, inside.target}).followed_by(removal);
}

inline problem conflict_as_problem(const need_conflict& conflict, const problem& sign) {
  const auto text_of = [](const wheel_need& need) {
    return need.wheel + specifier_of(simplified(need.versions));
  };
  const char* sentence =
      "it cannot share an environment with {library}, which needs {found}: it needs {expected}"
      "[. As it is, {cause}]";
  if (conflict.own.of == wheel_need::kind::absence) {
    sentence =
        "it cannot share an environment with {library}, which needs {found}: it loads that wheel's "
        "files in place of its own";
  } else if (conflict.own.wheel != conflict.other.wheel) {
    sentence =
        "it cannot share an environment with {library}, which needs {found}: it needs {expected}, "
        "which writes the same files";
  }
  const bool is_of_version =
      conflict.own.wheel == conflict.other.wheel && conflict.own.of != wheel_need::kind::absence;
  problem wrong = is_of_version ? problem(problem_kind::packages_need_two_releases).saying(sentence)
                                : problem(problem_kind::packages_need_two_majors).saying(sentence);
  if (sign.kind == problem_kind::missing_symbol) wrong.with_cause(sign);
  return wrong.with_library(conflict.other.holder)
      .with_found(text_of(conflict.other))
      .with_expected(text_of(conflict.own))
      .with_file(sign.file);
}

CULOAD_END_DETAIL
