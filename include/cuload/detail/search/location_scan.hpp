// The candidates for a library in one search location.
#pragma once

#include <cuload/detail/files/patterns.hpp>
#include <cuload/detail/formats/ld_cache.hpp>
#include <cuload/detail/packages/nvidia_wheels.hpp>

#include "candidate.hpp"
#include "directory_scan.hpp"
#include "nested_installs.hpp"
#include "recorded_libraries.hpp"

CULOAD_BEGIN_DETAIL

/// The patterns of the directories below site-packages in which a wheel may have `library`.
inline string wheel_patterns(const library_name& library) {
  // A library that the catalog does not know is looked for only in NVIDIA's own tree.
  const string_view layouts =
      library.listed() ? catalog::wheel_layouts : catalog::nvidia_wheel_layouts;
  return replaced(layouts, "%", library.entry->wheel);
}

/// The directories of a location in which `library` may be.
inline strings directories_of(directory_cache& directories, const location& where,
                              const library_name& library) {
  if (where.shape == layout::directory) return {where.path};
  if (where.shape == layout::around_install) return directories_around(directories, where, library);
  if (where.shape == layout::around_toolkit) return directories_apart(directories, where, library);
  if (where.shape == layout::install) {
    string patterns(catalog::install_layouts);
    // People name a site-packages directory where an install is asked for.
    if (where.entries(directories).has("nvidia") && !library.entry->is_driver) {
      patterns += " " + wheel_patterns(library);
    }
    return expand_patterns(directories, where.path, patterns);
  }
  if (where.shape != layout::wheels) return {};
  // Most entries of sys.path have no such wheel, and are done with here.
  const listing& entries = where.entries(directories);
  if (!entries.may_have("nvidia") && !entries.has(library.entry->wheel) && !entries.has("torch")) {
    return {};
  }
  return expand_patterns(directories, where.path, wheel_patterns(library));
}

inline vector<candidate> candidates_in_ld_cache(snapshot& system, const location& where,
                                                const library_name& library) {
  vector<candidate> candidates;
  for (const cached_library& row :
       find_in_ld_cache(system.ld_cache(), library.base, os::cpu.ld_cache)) {
    const bool has_abi = !catalog::suffix_of(row.soname, library.base).value_or("").empty();
    if (!has_abi && row.soname != library.soname) continue;
    library_file& file = system.files.open(os::absolute(row.path));
    if (!file.is_missing()) candidates.push_back(candidate::at(file, where));
  }
  return candidates;
}

/// Those that the layout table leads to. No metadata is read.
inline vector<candidate> candidates_by_layout(snapshot& system, const location& where,
                                              const library_name& library) {
  if (!where.may_supply(*library.entry)) return {};
  if (where.shape == layout::ld_cache) return candidates_in_ld_cache(system, where, library);
  // Every load looks for the driver. The system's directories are long, and it has one name there.
  const bool has_one_name = library.entry->is_driver && where.from == source::system;
  const auto files_in = has_one_name ? probe_directory : scan_directory;
  vector<candidate> candidates;
  for (const string& directory : directories_of(system.directories, where, library)) {
    for (library_file* file : files_in(system, directory, library)) {
      candidates.push_back(candidate::at(*file, where));
    }
  }
  return candidates;
}

/// Appends the files of `library` in `directory`, unless that has been scanned.
inline void add_candidates_from(snapshot& system, const location& where, const string& directory,
                                const library_name& library, vector<candidate>& candidates) {
  for (const candidate& known : candidates) {
    if (os::same_name(os::parent(known.file->path), directory)) return;
  }
  for (library_file* file : scan_directory(system, directory, library)) {
    candidates.push_back(candidate::at(*file, where));
  }
}

/// Those that the layout table leads to, and then those that a wheel's RECORD does. A RECORD is
/// read here only if the table gives nothing, and the wheel is named after the library.
inline vector<candidate> candidates_in(snapshot& system, const location& where,
                                       const library_name& library) {
  vector<candidate> candidates = candidates_by_layout(system, where, library);
  if (library.entry->is_driver || !may_have_wheels(where)) return candidates;
  if (!where.may_supply(*library.entry)) return candidates;
  strings directories;
  if (candidates.empty()) {
    directories = directories_in_namesakes(system.directories, where, library);
  }
  add_directories_with(library, where.recorded_libraries, directories);
  for (const string& directory : directories) {
    add_candidates_from(system, where, directory, library, candidates);
  }
  return candidates;
}

/// The files of `library` that a wheel in `where` lists, and that are gone.
inline vector<candidate> lost_files_in(snapshot& system, const location& where,
                                       const library_name& library) {
  if (where.shape != layout::wheels) return {};
  if (!may_have_wheel_of(where.entries(system.directories), *library.entry)) return {};
  vector<candidate> lost;
  for (const string& path : recorded_paths(system.directories, where.path, library)) {
    library_file& file = system.files.open(path);
    if (file.is_missing()) lost.push_back(candidate::at(file, where));
  }
  return lost;
}

CULOAD_END_DETAIL
