// When every candidate for a demand fails, one of those failures is reported. This picks it.
#pragma once

#include "solution.hpp"

CULOAD_BEGIN_DETAIL

/// An importer that does not link the library knows no SONAME of it.
inline const string& name_for_importer(const demand& asked) {
  return asked.library.soname.empty() ? asked.library.name : asked.library.soname;
}

/// The failure of a demand before any candidate has been seen.
inline unmet_demand not_found(const demand& asked) {
  problem why(problem_kind::not_found);
  if (asked.importer) {
    why = problem(problem_kind::dependency_not_found)
              .with_importer(asked.importer->path)
              .with_library(name_for_importer(asked));
  }
  unmet_demand unmet = {why, {}, asked.raised_at, asked.library, asked.library, {}};
  unmet.blame(asked.raised_at);
  return unmet;
}

/// Nothing can replace a copy that is loaded, so that is the cause, whatever is wrong with it.
inline problem noting_if_loaded(const candidate& copy, problem wrong) {
  wrong.file_is_loaded = copy.is_loaded;
  return wrong;
}

/// "A needs B, but ...", unless `wrong` is about the importer already.
inline problem as_seen_by_importer(const demand& asked, const problem& wrong) {
  if (!asked.importer || wrong.importer == asked.importer->path) return wrong;
  return problem(problem_kind::dependency_unusable)
      .with_importer(asked.importer->path)
      .with_library(name_for_importer(asked))
      .with_cause(wrong);
}

/// The failure of a demand, given that `culprit` has the problem `wrong`.
inline unmet_demand failure_of_copy(const demand& asked, const candidate& culprit, problem wrong) {
  return {wrong, {}, asked.raised_at, asked.library, asked.library, culprit};
}

/// The first failure is the most useful one, with two exceptions: a copy for another CUDA, and a
/// copy that was tried only because it is beside a loaded part that is itself in the way.
inline bool is_more_useful(const unmet_demand& later, const unmet_demand& first) {
  const optional<reason> later_reason = later.root_reason();
  const optional<reason> first_reason = first.root_reason();
  if (later_reason ? first_reason == *later_reason : !first_reason) return false;
  if (first_reason == reason::wrong_cuda) return true;
  return first.root_copy.from == source::process && later_reason == reason::already_loaded;
}

/// What the candidates for one demand have come to so far.
struct tally {
  unmet_demand unmet;
  bool is_explained = false;
  /// Each candidate failed whatever else was chosen, or else for lack of `missing_symbol`.
  bool is_independent = true;
  string missing_symbol = {};

  /// Keeps `failure` as the explanation if it is the best yet. `its_demand` is what it is the
  /// failure of; null if that is a later demand, which an earlier choice raised.
  void consider(const unmet_demand& failure, const demand* its_demand) {
    if (is_explained && !is_more_useful(failure, unmet)) return;
    is_explained = true;
    unmet.root_library = failure.root_library;
    unmet.root_copy = failure.root_copy;
    if (its_demand) {
      unmet.why = as_seen_by_importer(*its_demand, failure.why);
    } else {
      unmet.why = failure.why;
      unmet.raised_at = failure.raised_at;
    }
  }

  /// Takes in that a candidate does not link with the importer.
  void note_link_failure(const problem& wrong) {
    const bool lacks_symbol = wrong.kind == problem_kind::missing_symbol;
    const bool lacks_another = !missing_symbol.empty() && missing_symbol != wrong.symbol;
    if (!lacks_symbol || lacks_another) is_independent = false;
    missing_symbol = wrong.symbol;
  }
};

/// Whether a library that opens the demanded one by name will get a copy that was refused. With no
/// usable copy, any that the system loader comes to is such a one.
inline bool is_in_openers_way(const demand& asked, const unmet_demand& unmet) {
  if (!unmet.root_copy.file) return false;  // that loader searches where the search path does not
  return unmet.root_copy.is_loaded || asked.opener_gets != nullptr;
}

/// The warning for a demand that is not required and could not be met, if it deserves one.
inline maybe_problem left_out_warning(const demand& asked, const unmet_demand& unmet,
                                      bool is_chosen_anyway) {
  const bool is_quiet = asked.need == necessity::driver || asked.need == necessity::hinted;
  const optional<reason> why = unmet.root_reason();
  if (is_quiet && (!why || why == reason::wrong_cuda)) return {};
  if (asked.need == necessity::opened_by_name) {
    const bool is_named_by_variable = unmet.root_copy.is_named;
    if (!is_named_by_variable && !is_in_openers_way(asked, unmet)) return {};
  }
  if (is_chosen_anyway) return unmet.why;

  problem warning = problem(problem_kind::left_out)
                        .with_library(asked.library.name)
                        .with_cause(why ? unmet.why : problem(problem_kind::not_found));
  if (!asked.opener.empty()) {
    warning.kind = problem_kind::left_out_for_opener;
    warning.found = asked.opener;
  } else if (asked.importer && !is_quiet) {
    warning.kind = problem_kind::left_out_for_importer;
    warning.importer = asked.importer->path;
  }
  return warning;
}

CULOAD_END_DETAIL
