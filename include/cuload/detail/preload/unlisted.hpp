// Finds a library that the catalog does not know, by its SONAME.
#pragma once

#include <cuload/detail/search/wheel_records.hpp>

CULOAD_BEGIN_DETAIL

/// Where packages keep their own libraries, and those that a tool has bundled for them.
inline strings package_directories(directory_cache& directories, const location& site) {
  strings found = expand_patterns(directories, site.path, "*/lib");
  for (const string_view name : site.entries(directories).starting_with("")) {
    if (ends_with(name, ".libs")) found.push_back(os::join(site.path, name));
  }
  return found;
}

/// The first valid copy anywhere on the search path. It has no file if there is none.
inline candidate find_unlisted(search_context& search, const library_name& library) {
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    for (const candidate& copy : candidates_in(search, *where, library)) {
      if (copy.file->provides(library.soname)) return copy;
    }
    if (where->shape != layout::wheels) continue;
    // One package's extension often needs a library of another, which Python has imported first.
    for (const string& directory : package_directories(search.directories, *where)) {
      for (library_file* file : scan_directory(search, directory, library)) {
        if (file->provides(library.soname)) return candidate::at(*file, *where);
      }
    }
  }
  return {};
}

CULOAD_END_DETAIL
