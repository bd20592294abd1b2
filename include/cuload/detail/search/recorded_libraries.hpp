// Where a wheel's RECORD says that its libraries are, whatever the layout.
#pragma once

#include <cuload/detail/packages/nvidia_wheels.hpp>

#include "location.hpp"

CULOAD_BEGIN_DETAIL

/// People name a site-packages directory where an install is asked for.
inline bool may_have_wheels(const location& where) {
  if (!where.only_for.empty()) return false;
  return where.shape == layout::wheels || where.shape == layout::install;
}

/// The path of a file that a RECORD in `site` lists.
inline string installed_path(const string& site, const recorded_file& row) {
  string path = python_join(site, row.path);
  // `pip install --target` records a data file as it would be in a prefix, and then moves it.
  const string_view prefix = os::parent(os::parent(site));
  if (!starts_with(row.path, "..") || !starts_with(path, prefix) || os::identify(path)) return path;
  const string moved = os::join(site, string_view(path).substr(prefix.size()));
  return os::identify(moved) ? moved : path;
}

/// The paths of the shared libraries that `wheel` has installed, less its stubs for linking.
inline strings libraries_of(directory_cache& directories, const distribution& wheel) {
  constexpr os::per_platform<string_view> extension = {".so", ".dll"};
  arena scratch;  // an environment may have thousands of wheels, and few have a library
  strings found;
  {
    const arena_scope scope(scratch);
    const string site = wheel.site();
    for (const recorded_file& row : recorded_files(directories, wheel, extension.here())) {
      const bool is_stub = os::file_name(os::parent(row.path)) == "stubs";
      const bool is_valid = row.path.size() <= os::longest_path && row.path.find('\0') == npos;
      if (is_valid && !is_stub) found.push_back(installed_path(site, row));
    }
  }
  strings paths;
  for (const string& path : found) paths.push_back(path.copied());
  return paths;
}

/// Whether the file at `path` has one of the names of `library`.
inline bool is_named_as(string_view path, const library_name& library) {
  const string_view name = os::file_name(path);
  return os::same_name(name, library.soname) || catalog::suffix_of(name, library.base);
}

/// Appends the directories of those of `paths` that are named as `library` is.
inline void add_directories_with(const library_name& library, const strings& paths,
                                 strings& directories) {
  for (const string& path : paths) {
    if (directories.size() == limits::followed) return;
    if (is_named_as(path, library)) add_once(directories, os::parent(path));
  }
}

/// Whether the name of a wheel, such as "nvidia_libnvcomp_cu13", has that of a library among its
/// words. Both are in lower case.
inline bool has_library_as_word(string_view wheel, string_view library) {
  while (!wheel.empty()) {
    const string_view word = take_until(wheel, "_.");
    if (word == library || (starts_with(word, "lib") && word.substr(3) == library)) return true;
  }
  return false;
}

/// Whether a wheel is named after `library`: as the catalog says, or as nvidia-cudnn-jit-cu13 is.
inline bool is_namesake(string_view entry, const library_name& library, string_view package) {
  // Every library asks this of every wheel, so the cheap tests come first.
  const string_view wheel = text_before(entry, '-');
  const string_view first_word = text_before(library.name, '_');
  if (contains(wheel, first_word) && has_library_as_word(wheel, first_word)) return true;
  if (package.empty() || !starts_with(wheel, package)) return false;
  return catalog::cuda_of_package(*library.entry, wheel) != 0;
}

/// The directories in which the wheels that are named after `library` have it.
inline strings directories_in_namesakes(directory_cache& directories, const location& where,
                                        const library_name& library) {
  const listing& entries = where.entries(directories);
  if (!entries.has_name_ending_with(dist_info_suffix)) return {};
  const string package =
      may_have_wheel_of(entries, *library.entry) ? wheel_prefix(*library.entry) : "";
  vector<string_view> namesakes;
  for (const string_view entry : entries) {
    if (ends_with(entry, dist_info_suffix) && is_namesake(entry, library, package)) {
      namesakes.push_back(entry);
    }
  }
  sort_newest_first(namesakes);
  strings found;
  for (const string_view entry : namesakes) {
    const distribution wheel = distribution_at(where.path, entry);
    add_directories_with(library, libraries_of(directories, wheel), found);
  }
  return found;
}

CULOAD_END_DETAIL
