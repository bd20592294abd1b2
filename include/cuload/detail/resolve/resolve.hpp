// From a request to a plan. Start reading here. None of it runs a library's code.
#pragma once

#include <cuload/detail/linker/prediction.hpp>

#include "any_wheel.hpp"
#include "framework.hpp"
#include "search_gaps.hpp"
#include "setting_warnings.hpp"
#include "write_failure.hpp"
#include "write_plan.hpp"

CULOAD_BEGIN_DETAIL

/// Puts each library before those that it needs, so that the order of a request does not matter.
/// A demand that allows only one file comes first of all, so that no other copy is chosen before
/// it.
inline std::vector<demand> dependents_first(const std::vector<demand>& demands) {
  std::vector<demand> sorted;
  sorted.reserve(demands.size() + 1);
  for (const demand& asked : demands) {
    if (asked.only_file) sorted.push_back(asked);
  }
  // std::stable_sort would add more to the time it takes to compile than this adds to a search.
  for (int rank = -1; sorted.size() < demands.size(); ++rank) {
    for (const demand& asked : demands) {
      if (!asked.only_file && catalog::load_rank(*asked.library.entry) == rank)
        sorted.push_back(asked);
    }
  }
  return sorted;
}

inline void choose_files(resolve_context& search, goal& wanted, resolution& outcome) {
  wanted.demands = dependents_first(wanted.demands);
  if (!wanted.demands.empty()) outcome.requested = wanted.demands.front().library.name;
  // NVIDIA's libraries open the driver by name, so it is preloaded wherever it is.
  wanted.demands.push_back(demand::of(catalog::named(catalog::driver()), necessity::driver));

  const best_attempt best = solve_with_any_wheel(search, wanted);
  outcome.rejected = rejected_files(search, best);
  if (best.result.hit_limit) {
    outcome.error = limit_problem(best.result.plan_is_too_long, outcome.rejected);
  } else if (best.result.unmet) {
    write_failure(search, wanted, best, outcome);
  } else if (best.result.components.unmet) {
    write_component_failure(search, best, outcome);
  } else {
    write_plan(search, wanted, best, outcome);
  }
}

/// Empty if the request is for the running process.
inline std::optional<process_view> fresh_process_for(const request_data& asked) {
  if (!asked.fresh_process) return std::nullopt;
  os::loader_environment environment = os::inherited_environment();
  if (!asked.program.empty()) environment.program = os::absolute(asked.program);
  return view_of_fresh_process(std::move(environment));
}

inline resolution resolve_request(const search_path& paths, const request_data& asked,
                                  const process_view& process) {
  const os::cancellation_guard uninterrupted;
  resolution outcome;
  outcome.paths = paths;
  outcome.global = asked.global;
  outcome.lenient = asked.lenient || os::is_switched_on("CULOAD_LENIENT");

  goal wanted;
  wanted.lenient = outcome.lenient;
  outcome.error = parse_request(asked, wanted);
  if (outcome.error) return outcome;

  if (asked.has_binary) outcome.binary = os::absolute(asked.binary);
  const std::optional<process_view> fresh = fresh_process_for(asked);
  resolve_context search(outcome.paths, fresh ? *fresh : process, outcome.binary);
  search.named_files = wanted.files;
  if (asked.has_binary) outcome.error = add_framework_needs(search, outcome.binary, wanted);
  if (!outcome.error) choose_files(search, wanted, outcome);

  if (maybe_problem gap = find_search_gap(search, outcome)) {
    outcome.error = std::move(gap);
    outcome.blamed.reset();
    outcome.lacking.reset();
  }
  outcome.searched = searched_locations(search);
  warn_of_settings(search, outcome);
  return outcome;
}

CULOAD_END_DETAIL
