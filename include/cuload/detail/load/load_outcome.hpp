// What comes of loading a plan, as records.
#pragma once

#include <cuload/detail/resolve/resolution.hpp>

CULOAD_BEGIN_DETAIL

/// One file of a plan, as it is being loaded.
struct loading_file {
  const planned_file* planned;
  found_library info;  // with the version that the library reports
  string name_to_open = {};
  void* handle = nullptr;   // null if it was not opened
  bool is_refused = false;  // if it has a handle, it stays loaded all the same
};

struct load_outcome {
  vector<loading_file> files;  // one for each of the plan's
  int cuda = 0;
  bool lenient = false;
  vector<problem> warnings;  // those of loading alone

  // On failure.
  maybe_problem error;
  std::size_t culprit = 0;     // among `files`
  bool plan_is_stale = false;  // the error was seen before anything was opened

  /// Records a problem of `file`. Returns whether the library may still be used.
  bool tolerates(loading_file& file, const maybe_problem& wrong) {
    if (!wrong) return true;
    if (lenient && is_waivable(*wrong)) {
      warnings.push_back(problem(problem_kind::waived).with_cause(*wrong));
      return true;
    }
    file.is_refused = true;
    if (file.planned->is_optional) {
      warnings.push_back(
          problem(problem_kind::left_out).with_library(file.info.name).with_cause(*wrong));
    } else {
      error = wrong;
      culprit = static_cast<std::size_t>(&file - files.begin());
    }
    return false;
  }
};

inline problem problem_with(const loading_file& file, problem_kind kind) {
  return problem(kind).with_file(file.info.path);
}

CULOAD_END_DETAIL
