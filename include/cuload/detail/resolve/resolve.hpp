// From a request to a plan. Start reading here. None of it runs a library's code.
#pragma once

#include <cuload/detail/loader_model/prediction.hpp>

#include "any_wheel.hpp"
#include "blame.hpp"
#include "plan_files.hpp"
#include "search_gaps.hpp"
#include "setting_warnings.hpp"

CULOAD_BEGIN_DETAIL

/// Puts each library before those that it needs, so that the order of a request does not matter.
/// A demand that allows only one file comes first of all, so that no other copy is chosen before
/// it.
inline vector<demand> dependents_first(const vector<demand>& demands) {
  vector<demand> sorted;
  for (const demand& asked : demands) {
    if (asked.only_file) sorted.push_back(asked);
  }
  // Those of one rank keep their order.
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
    wanted.components->write_failure(search, best.result.components, outcome);
  } else {
    write_plan(search, wanted, best, outcome);
  }
}

/// The outcome refers to `paths`.
inline resolution resolve_query(const search_path& paths, const query& asked,
                                const process_view& process) {
  const os::cancellation_guard uninterrupted;
  resolution outcome;
  outcome.paths = &paths;
  outcome.global = asked.global;
  outcome.lenient = asked.lenient || os::is_switched_on("CULOAD_LENIENT");

  goal wanted;
  wanted.lenient = outcome.lenient;
  outcome.error = parse_query(asked, wanted);
  if (outcome.error) return outcome;

  if (asked.binary) outcome.binary = os::absolute(*asked.binary);
  resolve_context search(paths, asked.fresh_process ? *asked.fresh_process : process,
                         outcome.binary);
  search.named_files = wanted.files;
  if (asked.binary) outcome.error = asked.add_needs(search, outcome.binary, wanted);
  if (!outcome.error) choose_files(search, wanted, outcome);

  if (maybe_problem gap = find_search_gap(search, outcome)) {
    outcome.error = gap;
    outcome.blamed.reset();
    outcome.lacking.reset();
  }
  outcome.searched = searched_locations(search);
  warn_of_settings(search, outcome);
  return outcome;
}

CULOAD_END_DETAIL
