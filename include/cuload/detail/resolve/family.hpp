// A family is a library with its parts, such as cuBLAS with cuBLASLt. It is chosen as one.
#pragma once

#include <cuload/detail/files/library_file.hpp>

CULOAD_BEGIN_DETAIL

/// One file's need of a library that cuload plans.
struct dependency {
  library_file* importer;
  library_name library;
  library_file* only_file = nullptr;  // as in `demand`

  /// Whether Windows loads it only at the first call.
  [[nodiscard]] bool is_delay_loaded() const {
    return contains(importer->contents->headers.delayed, library.soname);
  }
};

/// All that one file needs, however deep.
struct dependency_tree {
  vector<dependency> to_plan;
  /// The file itself, and the libraries that are left to the system loader.
  vector<library_file*> files;
  maybe_problem error;
};

struct family_member {
  library_file* file;
  bool is_loaded = false;
  optional<dependency_tree> needs = {};  // followed once the rest of the family has passed
};

struct family {
  vector<family_member> members;  // the head first
  cuda_range cuda;                // the majors that all of them may be for
  vector<problem> problems;

  [[nodiscard]] library_file& head() const { return *members[0].file; }
  [[nodiscard]] bool head_is_loaded() const { return !members.empty() && members[0].is_loaded; }
};

CULOAD_END_DETAIL
