// What a conda prefix says of the libraries in it. The names in conda-meta are nearly always
// enough.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/files/library_file.hpp>
#include <cuload/detail/files/patterns.hpp>

CULOAD_BEGIN_DETAIL

/// Before CUDA 12, conda-forge has all of the toolkit's libraries in this one package.
inline constexpr string_view conda_toolkit_package = "cudatoolkit";

/// The directories above a library's own in which its install may have its root, nearest first.
inline strings possible_roots(string_view path, std::size_t most) {
  strings roots;
  string_view directory = os::parent(os::parent(path));
  while (roots.size() < most && os::parent(directory) != directory) {
    roots.push_back(directory);
    directory = os::parent(directory);
  }
  return roots;
}

/// `records` is the listing of `directory`, a conda-meta, whose files are NAME-VERSION-BUILD.json.
inline release_facts facts_from_conda_records(const string& directory, const listing& records,
                                              const catalog::entry& library) {
  release_facts facts;
  facts.origin.manager = package_manager::conda;
  if (!records.starting_with(cat({conda_toolkit_package, "-"})).empty()) {
    facts.origin.name = conda_toolkit_package;
  }
  for (const string_view package : split(library.conda, " ")) {
    for (const string_view record : records.starting_with(cat({package, "-"}))) {
      const version stated = leading_version(record.substr(package.size() + 1));
      if (!stated.known()) continue;  // another package, such as libcublas-dev
      facts.origin.name = package;
      if (!facts.version.known()) facts.version = stated;
      facts.origin.release = text_before(record.substr(package.size() + 1), '-');
      facts.origin.record = os::join(directory, record);
    }
  }
  return facts;
}

/// The size that a package's record gives for a file; 0 if it gives none. Each file has an object
/// in "paths_data", with no other object inside.
inline std::uint64_t size_in_conda_record(string_view record, string_view file_name) {
  const string end_of_path = cat({"/", file_name, "\""});
  for (const string_view object : split(record, "{}")) {
    if (!contains(object, "\"_path\"") || !contains(object, end_of_path)) continue;
    return leading_number(trim(after(object, "\"size_in_bytes\""), ": "));
  }
  return 0;
}

/// Empty unless the file is in a library directory of a conda prefix.
inline optional<release_facts> facts_from_conda(directory_cache& directories,
                                                const library_file& file) {
  constexpr std::size_t deepest_layout = 3;
  const string& path = file.real_path();
  for (const string& prefix : possible_roots(path, deepest_layout)) {
    const string conda_meta = os::join(prefix, "conda-meta");
    const listing& records = directories.list(conda_meta);
    if (records.error) continue;
    const strings library_directories =
        expand_patterns(directories, prefix, catalog::install_layouts);
    if (contains(library_directories, os::parent(path))) {
      return facts_from_conda_records(conda_meta, records, *file.name.entry);
    }
  }
  return std::nullopt;
}

CULOAD_END_DETAIL
