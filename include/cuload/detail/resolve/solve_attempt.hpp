// One attempt at a goal: the libraries, and then the components that match them.
#pragma once

#include "choose_components.hpp"
#include "installed_source.hpp"
#include "solver.hpp"

CULOAD_BEGIN_DETAIL

inline solution solve_libraries(resolve_context& search, const goal& wanted, const attempt& terms) {
  installed_source installed(search, wanted, terms);
  return solve(installed, wanted.demands, terms.cuda);
}

/// The chosen libraries, and then those of the same CUDA that the process has loaded.
inline component_terms terms_of_solution(resolve_context& search, const solution& result,
                                         const attempt& terms) {
  component_terms matched = {terms.cuda_major, terms.lenient, {}};
  const auto add = [&](library_file& file, source from) {
    matched.libraries.push_back(
        {file.name.name, file.path, file.name.soname, facts_of(search, file).version, from});
  };
  for (const choice& chosen : result.choices) {
    for (const family_member& member : chosen.group->members) add(*member.file, chosen.copy.from);
  }
  for (const mapped_module& module : search.process.mapped) {
    if (!catalog::identify(module.soname).listed()) continue;
    library_file& file = search.file_of(module);
    const bool is_of_this_cuda =
        terms.cuda_major == 0 || cuda_of(search, file).has_major(terms.cuda_major);
    if (is_of_this_cuda) add(file, source::process);
  }
  return matched;
}

/// Why the library that a component fails to match could be passed over. Empty if there is none, or
/// it is loaded.
inline maybe_problem library_to_exclude(const solution& result) {
  const unmet_component& unmet = *result.components.unmet;
  for (const choice& chosen : result.choices) {
    const bool is_to_blame = chosen.copy.file->path == unmet.why.other_file;
    if (!is_to_blame || chosen.copy.is_loaded) continue;
    return problem(problem_kind::no_component_matches)
        .with_file(unmet.why.other_file)
        .with_library(unmet.asked.wanted.name);
  }
  return {};
}

/// Adds the components to `first`, a solution for the libraries. If one matches no copy of a chosen
/// library, tries that library's other copies. If none helps, the first failure is returned.
inline solution with_components(resolve_context& search, const goal& wanted, const attempt& terms,
                                solution first) {
  if (first.unmet || wanted.components.empty()) return first;
  const auto add_components = [&](solution& result) {
    result.components =
        choose_components(search, terms_of_solution(search, result, terms), wanted.components);
  };
  add_components(first);
  goal narrowed = wanted;
  solution latest = first;
  while (latest.components.unmet && narrowed.excluded.size() < limits::excluded) {
    const maybe_problem excluded = library_to_exclude(latest);
    if (!excluded) return first;
    narrowed.excluded.push_back(*excluded);
    latest = solve_libraries(search, narrowed, terms);
    if (latest.unmet) return first;
    add_components(latest);
  }
  return latest.is_complete() ? latest : first;
}

CULOAD_END_DETAIL
