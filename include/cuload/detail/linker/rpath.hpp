// DT_RPATH and DT_RUNPATH.
#pragma once

#include <cuload/detail/formats/image.hpp>

CULOAD_BEGIN_DETAIL

enum class rpath_entries { all, from_origin };

/// The directories on the RPATH or RUNPATH of the file at `path`. An entry that the loader would
/// take from the current directory, or that has a token other than $ORIGIN, is left out.
inline strings rpath_directories(const image& headers, string_view path,
                                 rpath_entries wanted = rpath_entries::all) {
  constexpr string_view origin = "$ORIGIN";
  strings directories;
  for (const std::string& written : headers.rpath) {
    const std::string entry = replaced(written, "${ORIGIN}", origin);
    if (contains(string_view(entry).substr(1), "$")) continue;
    if (starts_with(entry, origin)) {
      directories.push_back(cat({os::parent(path), string_view(entry).substr(origin.size())}));
    } else if (wanted == rpath_entries::all && os::is_absolute(entry)) {
      directories.push_back(entry);
    }
  }
  return directories;
}

CULOAD_END_DETAIL
