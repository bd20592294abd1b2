// The steps that both system loaders take to find a file.
#pragma once

#include <cuload/detail/files/snapshot.hpp>

CULOAD_BEGIN_DETAIL

/// One file's request to the system loader.
struct loader_request {
  const std::string& name;
  const library_file& importer;
  const strings& inherited_rpath;  // of the files that led to the importer
};

/// Null if the loader would pass over the file. It stops at one with any other problem.
inline library_file* unless_skipped(snapshot& system, const std::string& path) {
  library_file& file = system.files.open(path);
  if (!file.error) return &file;
  const reason why = reason_of(*file.error);
  return why == reason::wrong_machine || why == reason::unreadable ? nullptr : &file;
}

inline library_file* find_in_directories(snapshot& system, const strings& directories,
                                         string_view name) {
  for (const std::string& directory : directories) {
    if (library_file* file = unless_skipped(system, os::absolute(os::join(directory, name)))) {
      return file;
    }
  }
  return nullptr;
}

/// A name with a separator is a path, and is not searched for.
inline bool names_a_path(const loader_request& request) {
  return request.name.find_first_of(os::separators) != npos;
}

inline library_file* find_by_path(snapshot& system, const loader_request& request) {
  const std::string plain = replaced(request.name, "${ORIGIN}", "$ORIGIN");
  const std::string path = replaced(plain, "$ORIGIN", request.importer.directory());
  return unless_skipped(system, os::absolute(path));
}

CULOAD_END_DETAIL
