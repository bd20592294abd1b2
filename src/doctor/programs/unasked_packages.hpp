// A package that only another has brought may never be used. Two of its faults are so common in
// working environments that they only leave it `unknown`, until it is named.
#pragma once

#include "program_list.hpp"

CULOAD_BEGIN_DETAIL

/// As "ray[cgraph]", by which vLLM brings CuPy: the extra that a package for another framework has
/// asked for. Empty if there is none, or if anything else requires the program.
inline string extra_that_brought(const program_list& list, const program& user) {
  search_context& search = list.world->search;
  const string name = canonical_name(user.wheel->name);
  string found;
  for (const distribution& holder : list.installed->visible) {
    const auto is_its_framework = [&](const program& other) {
      return other.name != user.name &&
             requires_framework(search.directories, holder, *other.framework);
    };
    for (const requirement& need : sure_requirements(search.directories, holder)) {
      if (need.name == name) return {};
      for (const string& extra : need.extras) {
        const optional<distribution> middle = installed_wheel(search, need.name);
        if (middle && surely_requires(search.directories, *middle, name, extra) &&
            any_of(list.frameworks, is_its_framework))
          found = cat({need.name, "[", extra, "]"});
      }
    }
  }
  return found;
}

/// Such a framework is seldom used, and then after the one that has brought its libraries.
inline void excuse_unasked_framework(const program_list& list, predicted_program& predicted) {
  vector<problem>& problems = predicted.outcome.problems;
  const auto is_installed = [&](const problem& wrong) {
    return is_absence(wrong) &&
           copy_in_environment(list.world->search, catalog::identify(wrong.library));
  };
  if (!predicted.user.framework || !predicted.user.wheel || problems.empty() ||
      !all_of(problems, is_installed))
    return;
  const string extra = extra_that_brought(list, predicted.user);
  if (extra.empty()) return;
  predicted.outcome.doubts.prepend(
      {remark("only {expected} asks for it. Used alone, it would not find {library}")
           .with_expected(extra)
           .with_library(problems.front().library),
       fix(fix_action::judge_by_name, {predicted.user.name})});
  problems.clear();
  predicted.import = nullptr;
}

/// As vLLM's decoder for video. A container gets such parts of the driver only on request.
inline void excuse_unasked_user_of_driver(const program_list& list, predicted_program& predicted) {
  vector<problem>& problems = predicted.outcome.problems;
  const auto lacks_part_of_driver = [](const problem& wrong) {
    const catalog::entry* library = catalog::identify(wrong.library).entry;
    return is_absence(wrong) && library->is_driver && library != &catalog::driver() &&
           library != &catalog::nvml();
  };
  if (problems.empty() || !all_of(problems, lacks_part_of_driver) ||
      !is_required_by_another(*list.installed, predicted.user.name))
    return;
  predicted.outcome.doubts.prepend(
      {remark("another package has brought it, and may not use it. If that does, {cause}")
           .with_cause(problems.front()),
       fix(fix_action::judge_by_name, {predicted.user.name})});
  problems.clear();
  predicted.import = nullptr;
}

CULOAD_END_DETAIL
