// The entries of LD_LIBRARY_PATH, PATH or LD_PRELOAD, as a user would edit them.
#pragma once

#include <cuload/detail/files/library_file.hpp>

CULOAD_BEGIN_DETAIL

/// The entry, as written, that leads to `file`; empty if none does.
inline string entry_leading_to(string_view loader_path, const library_file& file) {
  for (const string_view entry : split(loader_path, os::loader_path_separators)) {
    const string directory = os::absolute(entry);
    if (os::same_name(directory, file.directory())) return entry;
    if (starts_with(file.path, os::join(directory, "glibc-hwcaps"))) return entry;
  }
  return {};
}

inline string without_entries(string_view list, const strings& removed,
                              string_view separators = os::loader_path_separators) {
  strings kept;
  for (const string_view entry : split(list, separators)) {
    const auto is_same = [&](const string& other) {
      return os::real_path(other) == os::real_path(entry);
    };
    if (none_of(removed, is_same)) kept.push_back(entry);
  }
  return join(kept, os::list_separator);
}

CULOAD_END_DETAIL
