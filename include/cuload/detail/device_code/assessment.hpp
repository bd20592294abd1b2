// A verdict on device code, and the facts behind it. The public `code_verdict` is this in words.
#pragma once

#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/failures/problem.hpp>

#include "count.hpp"
#include "listing.hpp"

CULOAD_BEGIN_DETAIL

/// What one file has for one device.
struct code_facts {
  code_terms terms;
  fit_count counted;
  code_listing contents;  ///< Less the empty containers.
  bool only_for_later_devices = false;
  maybe_problem obstacle;  ///< Why the count cannot be trusted.

  library_name library;  ///< Unlisted for a user's binary.
  string part;           ///< The name of the file, if it is a part of `library`.
};

struct code_assessment {
  cuload::verdict verdict = cuload::verdict::unknown;
  problem why = problem(problem_kind::no_kernels);
  optional<fix> advice;  ///< Always present for `partial` and `cannot_run`.
  code_facts facts;
};

inline bool cannot_run(const code_assessment& code) { return code.verdict == verdict::cannot_run; }

CULOAD_END_DETAIL
