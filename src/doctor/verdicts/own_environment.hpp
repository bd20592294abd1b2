// Two packages whose needs no install can meet together: the problem, and the way out.
#pragma once

#include "other_build.hpp"

CULOAD_BEGIN_DETAIL

/// What a new environment needs for one package to work in it.
inline strings requirements_of_its_own(const program_list& list,
                                       const predicted_program& predicted) {
  search_context& search = list.world->search;
  const program& root = root_of(predicted);
  const catalog::build_row* build = find_if(catalog::builds, [&](const auto& row) {
    return row.framework == root.name && row.cuda == root.cuda && !row.extras.empty();
  });
  strings requirements = {build ? requirement_for(*build, root.release)
                                : cat({root.wheel->name, "==", root.release})};
  for (const program* extension : extensions_of(list, root))
    requirements.push_back(cat({extension->name, "==", extension->release}));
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
    if (!wheel.empty()) add_once(requirements, wheel + versions);
  }
  return requirements;
}

/// An environment beside the one that it is in, which stays as it is.
inline void advise_own_environment(const program_list& list, const predicted_program& predicted,
                                   advised_problem& advised) {
  search_context& search = list.world->search;
  const program& root = root_of(predicted);
  const installer& usual = packaging_for(search, root).for_wheels;
  installer tool = usual.project ? usual.project->plain : usual;
  const optional<python_environment> python =
      environment_above(search.directories, os::join(root.site, "*"));
  const bool can_name =
      root.wheel && !contains(root.release, "+") && direct_url_of(*root.wheel).empty();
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
      by(inside,
         fix(fix_action::pip_install).with_arguments(requirements_of_its_own(list, predicted)));
  advised.advice = {by(tool, fix(fix_action::make_environment, {prefix})).followed_by(install)};
  const bool is_shadowed = any_of(predicted.outcome.files, [](const found_file& found) {
    return found.rule == loader_rule::library_path && !found.file->name.entry->is_driver;
  });
  advised.next_step =
      reaches_wheels(search, root, {}) && !is_shadowed
          ? fix(fix_action::use_environment, {root.name, inside.target})
          : fix(fix_action::run_with_cuload, {"--for", root.name, "--python", inside.target});
}

inline problem conflict_as_problem(const need_conflict& conflict, const problem& sign) {
  const auto text_of = [](const wheel_need& need) {
    return need.wheel + specifier_of(simplified(need.versions));
  };
  const char* sentence =
      "it cannot share an environment with {library}, which needs {found}: it needs {expected}";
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
  return (is_of_version ? problem(problem_kind::packages_need_two_releases).saying(sentence)
                        : problem(problem_kind::packages_need_two_majors).saying(sentence))
      .with_library(conflict.other.holder)
      .with_found(text_of(conflict.other))
      .with_expected(text_of(conflict.own))
      .with_file(sign.file);
}

CULOAD_END_DETAIL
