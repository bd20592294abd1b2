// A program is whatever the doctor gives one verdict: a package, a directory or a file.
#pragma once

#include <cuload/detail/files/library_file.hpp>
#include <cuload/detail/packages/dist_info.hpp>
#include "doctor/generated/frameworks.hpp"

#include "advice/pins.hpp"

CULOAD_BEGIN_DETAIL

/// The files point into a snapshot.
struct program {
  string name;  // as --for takes it
  string release;
  int cuda = 0;  // 0 where nothing shows it

  /// Its own files that use CUDA, the largest first. For a framework, the first is its binary.
  vector<library_file*> files;
  const catalog::framework_row* framework = nullptr;
  optional<distribution> wheel;
  string site;  // the site-packages directory that it is in; empty if there is none
  vector<pin> pins;
  maybe_problem damage;  // to its own files, so that nothing else about it matters

  bool is_from_conda = false;
  bool is_one_file = false;      // the user has named that file, so none of it is optional
  bool is_without_cuda = false;  // a framework's build for the CPU
};

/// Whether a pin is on a package for the program's own CUDA.
inline bool concerns(const pin& held, const program& user) {
  return held.cuda == 0 || user.cuda == 0 || held.cuda == user.cuda;
}

/// The library that a package is named after: cuBLAS, for cuBLASLt.
inline bool is_pin_on(const pin& held, const catalog::entry& library) {
  return held.library->name == library.name || held.library->name == library.family;
}

CULOAD_END_DETAIL
