// The last resort for a library that is missing: the RECORD of every wheel.
#pragma once

#include <cuload/detail/search/wheel_records.hpp>

#include "cuda_choice.hpp"

CULOAD_BEGIN_DETAIL

/// The libraries for which another copy could improve the outcome. None if the request was met.
inline vector<library_name> lacking_libraries(const goal& wanted, const best_attempt& best) {
  const solution& result = best.result;
  if (result.hit_limit) return {};
  vector<library_name> lacking;
  // No wheel has the driver.
  if (result.unmet && result.unmet->root_library.entry->is_driver) return {};
  if (result.unmet) lacking = {result.unmet->library, result.unmet->root_library};
  for (const demand& asked : wanted.demands) {
    const bool is_requested = asked.need == necessity::required || asked.need == necessity::wanted;
    if (!is_requested || asked.library.entry->is_driver) continue;
    if (!find_chosen(result.choices, asked.library, best.terms.cuda).file) {
      lacking.push_back(asked.library);
    }
  }
  return lacking;
}

inline bool has_recorded_copy(search_context& search, const library_name& library) {
  return any_of(locations_with_wheels(search), [&](const location* where) {
    return any_of(where->recorded_libraries,
                  [&](const string& path) { return is_named_as(path, library); });
  });
}

/// Solves the goal. If a library is lacking and some wheel's RECORD has a copy, solves it again.
inline best_attempt solve_with_any_wheel(resolve_context& search, const goal& wanted) {
  best_attempt best = solve_goal(search, wanted);
  const vector<library_name> lacking = lacking_libraries(wanted, best);
  if (lacking.empty()) return best;
  read_every_record(search);
  for (const library_name& library : lacking) {
    if (has_recorded_copy(search, library)) return solve_goal(search, wanted);
  }
  return best;
}

CULOAD_END_DETAIL
