// The packages that use CUDA are often released together, and pin each other: PyTorch and Triton,
// or the parts of RAPIDS. A later install may change one of them, and no installer prevents that.
#pragma once

#include "program_list.hpp"

CULOAD_BEGIN_DETAIL

/// A warning for each. What an extension requires of its framework is in extensions.hpp.
inline void check_requirements_between(program_list& list) {
  memo<const distribution*> by_name;
  for (const predicted_program& predicted : list.programs) {
    const optional<distribution>& wheel = predicted.user.wheel;
    if (wheel) by_name.get(canonical_name(wheel->name)).value = &*wheel;
  }
  for (predicted_program& predicted : list.programs) {
    const optional<distribution>& wheel = predicted.user.wheel;
    if (!wheel) continue;
    marker_environment environment = environment_of(*wheel);
    environment.extra = string();
    for (const requirement& need : requirements_of(list.world->search.directories, *wheel)) {
      const auto* other = by_name.find(need.name);
      const bool is_of_host = predicted.host && links_framework(predicted.user, *predicted.host) &&
                              framework_of(need.name) == predicted.host->framework;
      if (!other || is_of_host || need.applies_in(environment) != answer::yes) continue;
      if (may_meet((*other)->release, need.versions)) continue;
      predicted.outcome.warnings.push_back(
          problem(problem_kind::requirement_unmet)
              .saying("it requires {expected}, and {library} {found} is installed")
              .with_expected(need.name + specifier_of(need.versions))
              .with_library(need.name)
              .with_found((*other)->release));
    }
  }
}

CULOAD_END_DETAIL
