// A package that is asked about fails if one that it imports does: cuDF needs libcudf and CuPy.
#pragma once

#include "program_request.hpp"

CULOAD_BEGIN_DETAIL

/// Its framework, and the packages that it surely requires at any depth and that use CUDA.
inline vector<program> programs_required_by(search_context& search,
                                            const predicted_program& predicted) {
  const program& user = predicted.user;
  if (user.framework) return {};
  vector<program> required;
  if (predicted.host) required.push_back(*predicted.host);
  if (!user.wheel || user.is_one_file) return required;
  strings sites;
  for (const location* where : locations_with_wheels(search)) sites.push_back(where->path);
  for (const distribution& wheel :
       required_wheels(search.directories, *user.wheel, sites, string())) {
    if (wheel.directory == user.wheel->directory || is_nvidia_wheel(wheel)) continue;
    if (auto other = read_any_wheel(search, wheel)) required.push_back(std::move(*other));
  }
  return required;
}

inline const predicted_program* find_listed(const program_list& list, string_view name) {
  for (const predicted_program& predicted : list.programs) {
    if (predicted.user.name == name) return &predicted;
  }
  return nullptr;
}

/// Adds each program that a listed one requires and that has a problem, so that it gets its fix.
inline void add_failing_requirements(program_list& list) {
  const os::cancellation_guard uninterrupted;
  const std::size_t named = list.programs.size();
  for (std::size_t index = 0; index < named; ++index) {
    for (const program& required : programs_required_by(list.world->search, list.programs[index])) {
      if (find_listed(list, required.name)) continue;
      predicted_program predicted = predict_one(list, required);
      if (predicted.outcome.problems.empty()) continue;
      list.programs.push_back(std::move(predicted));
      vector<problem>& doubts = list.programs[index].outcome.doubts;
      doubts.prepend(problem(problem_kind::framework_has_problem).with_library(required.name));
    }
  }
}

CULOAD_END_DETAIL
