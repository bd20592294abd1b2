#pragma once

#include <cuload/detail/files/library_file.hpp>

#include "location.hpp"

CULOAD_BEGIN_DETAIL

/// The one file that a request allows for a library.
struct named_file {
  string library;
  string path;
};

/// A file that might be a requested library, and how the search came to it.
struct candidate {
  library_file* file = nullptr;
  source from = source::caller;
  const location* found_in = nullptr;  // null if no location led to it
  bool is_loaded = false;              // the process has it already
  bool is_named = false;               // by the request, CULOAD_LIBRARY_<NAME> or its importer

  static candidate at(library_file& file, const location& where) {
    return {&file, where.from, &where};
  }

  static candidate loaded(library_file& file) {
    candidate copy = {&file, source::process};
    copy.is_loaded = true;
    return copy;
  }

  static candidate named(library_file& file, source from) {
    candidate copy = {&file, from};
    copy.is_named = true;
    return copy;
  }

  /// Another file that the search came to in the same way.
  [[nodiscard]] candidate with_file(library_file* other) const {
    candidate copy = *this;
    copy.file = other;
    return copy;
  }
};

CULOAD_END_DETAIL
