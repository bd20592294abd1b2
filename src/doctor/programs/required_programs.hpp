// A package that is asked about fails if one that it imports does: cuDF needs libcudf and CuPy.
#pragma once

#include "program_list.hpp"

CULOAD_BEGIN_DETAIL

/// Its framework, and the packages that it surely requires at any depth and that use CUDA.
inline vector<program> programs_required_by(installed_packages& installed,
                                            const predicted_program& predicted) {
  search_context& search = installed.search;
  const program& user = predicted.user;
  if (user.framework) return {};
  vector<program> required;
  if (predicted.host) required.push_back(*predicted.host);
  if (!user.wheel || user.is_one_file) return required;
  strings sites;
  for (const location* where : locations_with_wheels(search)) sites.push_back(where->path);
  for (const distribution& wheel :
       required_wheels(search.directories, *user.wheel, sites, string())) {
    if (wheel.directory == user.wheel->directory || is_nvidia_wheel(installed, wheel)) continue;
    if (auto other = read_any_wheel(installed, wheel)) required.push_back(std::move(*other));
  }
  return required;
}

/// Adds the framework of each listed program, and each other requirement that is predicted to fail.
inline void add_requirements(program_list& list) {
  const os::cancellation_guard uninterrupted;
  const std::size_t named = list.programs.size();
  for (std::size_t index = 0; index < named; ++index) {
    for (const program& required : programs_required_by(*list.installed, list.programs[index])) {
      if (list.find(required.name)) continue;
      predicted_program predicted = to_predict(list, required);
      const program* host = list.programs[index].host;
      if (!host || host->name != required.name) {
        predicted.predict(*list.world);
        if (predicted.outcome.problems.empty()) continue;
      }
      predicted.required_by = index;
      list.programs.push_back(std::move(predicted));
    }
  }
}

/// Adds the frameworks that are not listed. Any of them may be imported before a listed package.
inline void add_other_frameworks(program_list& list) {
  const auto is_package = [](const predicted_program& one) {
    return !one.host && !one.user.modules.empty();
  };
  if (none_of(list.programs, is_package)) return;
  for (const program& framework : list.frameworks) {
    if (framework.is_without_cuda || list.find(framework.name)) continue;
    list.programs.push_back(to_predict(list, framework));
    list.programs.back().is_bystander = true;
  }
}

/// Of those, only a requirement that has a problem stays, so that it gets its fix.
inline void keep_failing_requirements(program_list& list) {
  for (const predicted_program& required : list.programs) {
    if (!required.required_by || required.outcome.problems.empty()) continue;
    list.programs[*required.required_by].outcome.doubts.prepend(
        doubt_for_problem_of(required.user.name));
  }
  const auto gets_no_verdict = [](const predicted_program& predicted) {
    return predicted.is_bystander || (predicted.required_by && predicted.outcome.problems.empty());
  };
  for (const predicted_program& predicted : list.programs) {
    if (gets_no_verdict(predicted)) list.bystanders.push_back(predicted);
  }
  list.programs.remove_if(gets_no_verdict);
}

CULOAD_END_DETAIL
