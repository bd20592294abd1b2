// A search that could not see everything may have missed the right copy, whatever it found.
#pragma once

#include <cuload/detail/search/search_context.hpp>

#include "resolution.hpp"

CULOAD_BEGIN_DETAIL

/// The first file that is there and that an I/O error kept from being read.
inline maybe_problem first_unread_file(const vector<rejected_file>& rejected) {
  for (const rejected_file& file : rejected) {
    const problem& root = root_cause(file.why);
    if (root.error.kind != os::error::io_failure) continue;
    return problem(problem_kind::search_interrupted).with_file(root.file).with_error(root.error);
  }
  return {};
}

/// A directory that opens and then cannot be read fails the search. One that does not even open, as
/// on a dead mount, is a warning: Python and the system loader pass over that too.
inline maybe_problem first_unread_directory(const directory_cache& directories,
                                            vector<problem>& warnings) {
  for (const unread_directory& unread : directories.unread()) {
    problem gap =
        problem(problem_kind::search_interrupted).with_file(unread.path).with_error(unread.error);
    if (unread.error.kind == os::error::listing_cut_off) return gap;
    gap.kind = problem_kind::directory_passed_over;
    warnings.push_back(gap);
  }
  return {};
}

inline maybe_problem check_location_count(const search_context& search) {
  const bool is_over_limit = search.locations.reached().is_over_limit() ||
                             search.driver_locations.reached().is_over_limit();
  if (!is_over_limit) return {};
  return problem(problem_kind::too_many_locations).with_expected(limits::locations);
}

/// Why the outcome of the search, plan or failure, cannot be trusted.
inline maybe_problem find_search_gap(const search_context& search, resolution& outcome) {
  if (maybe_problem too_many = check_location_count(search)) return too_many;
  const os::error& shortage = search.directories.shortage();
  if (shortage) return problem(problem_kind::search_starved).with_error(shortage);

  maybe_problem gap = first_unread_directory(search.directories, outcome.warnings);
  if (!gap) gap = first_unread_file(outcome.rejected);
  if (!gap || !outcome.lenient) return gap;
  outcome.warnings.push_back(problem(problem_kind::waived).with_cause(*gap));
  return {};
}

/// The problem of a solver that has stopped at a limit. Its cause is the first conflict that it
/// met.
inline problem limit_problem(bool plan_is_too_long, const vector<rejected_file>& rejected) {
  if (plan_is_too_long) return problem(problem_kind::plan_too_long).with_expected(limits::plan);
  problem stopped =
      problem(problem_kind::search_limit).with_expected(limits::steps).with_found(rejected.size());
  const auto is_conflict = [](const rejected_file& file) { return !file.near_miss; };
  auto* first = find_if(rejected, is_conflict);
  if (!first) return stopped;
  return std::move(stopped).with_cause(first->why);
}

CULOAD_END_DETAIL
