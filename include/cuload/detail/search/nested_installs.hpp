// The directories that belong to an install without being in its own layout: the archives that are
// unpacked in it, its directories for each CUDA major, and the rest of an HPC SDK.
//
// A search comes to them only for a library that the install itself could not supply. It then has
// the install's listings already, so an install with none of these costs no further system call.
#pragma once

#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/files/patterns.hpp>

#include "location.hpp"

CULOAD_BEGIN_DETAIL

/// Whether a name in a directory is that of a shared library.
inline bool is_library_name(string_view name) {
  constexpr os::per_platform<string_view> extension = {".so", ".dll"};
  const std::size_t start = name.size() - (std::min)(name.size(), extension.here().size());
  return os::same_name(name.substr(start), extension.here()) || contains(name, ".so.");
}

/// A system's directory has thousands of libraries, which no pattern needs to be compared with.
inline listing without_libraries(const listing& entries) {
  string_builder names;
  for (const string_view name : entries) {
    if (!is_library_name(name)) names += string_view(name.data(), name.size() + 1);
  }
  return {{}, names.finish()};
}

/// Appends the installs inside `root`, each followed by those inside it.
inline void add_nested_installs(directory_cache& directories, const string& root, std::size_t depth,
                                strings& installs) {
  if (depth == limits::nesting) return;
  const listing entries = without_libraries(directories.list(root));
  if (entries.names.empty()) return;
  strings inner;
  for (const string_view pattern : split(catalog::nested_installs, " ")) {
    expand_among(directories, root, entries, pattern, inner);
  }
  for (const string& install : inner) {
    if (installs.size() >= limits::nested_installs) return;
    installs.push_back(install);
    add_nested_installs(directories, install, depth + 1, installs);
  }
}

inline bool has_file_of(const listing& entries, string_view library) {
  return !entries.starting_with(catalog::file_prefix(*catalog::find(library))).empty();
}

inline bool is_whole_toolkit(directory_cache& directories, const string& root) {
  for (const string& directory : expand_patterns(directories, root, catalog::install_layouts)) {
    if (has_file_of(directories.list(directory), catalog::whole_toolkit_mark)) return true;
  }
  return false;
}

/// The other parts of the HPC SDK, if `root` may be its cuda or its cuda/12.9.
inline strings sdk_companions_of(directory_cache& directories, const string& root) {
  optional<catalog::path_match> match = catalog::match_end(catalog::sdk_toolkit, root);
  if (!match) match = catalog::match_end(cat({catalog::sdk_toolkit, "/#"}), root);
  if (!match) return {};
  // /usr/local/cuda and a cluster's /apps/cuda/12.9 have such names too. An SDK's root is named by
  // its release, unless it has been moved.
  const bool is_named_as_sdk = catalog::match_name("#", os::file_name(match->root)).has_value();
  if (!is_named_as_sdk && is_whole_toolkit(directories, root)) return {};

  const listing& sdk = directories.list(match->root);
  strings companions;
  for (const string_view name : split(catalog::sdk_companions, " ")) {
    if (!sdk.may_have(name)) continue;
    const string companion = os::join(match->root, name);
    // Older SDKs have one comm_libs for all their toolkits.
    const bool has_release = directories.list(companion).may_have(match->number);
    companions.push_back(has_release ? os::join(companion, match->number) : companion);
  }
  return companions;
}

/// All the installs that belong to the one at `root`.
inline strings installs_around(directory_cache& directories, const string& root) {
  if (directories.list(root).names.empty()) return {};
  strings installs;
  add_nested_installs(directories, root, 0, installs);
  for (const string& companion : sdk_companions_of(directories, root)) {
    installs.push_back(companion);
    add_nested_installs(directories, companion, 0, installs);
  }
  return installs;
}

/// The library directories of those.
inline strings nested_directories(directory_cache& directories, const string& root) {
  strings found;
  for (const string& install : installs_around(directories, root)) {
    for (string& directory : expand_patterns(directories, install, catalog::install_layouts)) {
      found.push_back(directory);
    }
  }
  return found;
}

/// If `where` is a toolkit's library directory, those in which that toolkit keeps `library` apart.
inline strings directories_apart(directory_cache& directories, const location& where,
                                 const library_name& library) {
  if (!has_word(catalog::apart_in_toolkit, library.name)) return {};
  const string root(catalog::toolkit_root_above(where.path));
  if (root.empty() || !has_file_of(where.entries(directories), catalog::toolkit_mark)) return {};
  return expand_patterns(directories, root, catalog::install_layouts);
}

/// For a location whose layout is `around_install`.
inline strings directories_around(directory_cache& directories, const location& where,
                                  const library_name& library) {
  if (!where.cached_directories) {
    where.cached_directories = span<string>(nested_directories(directories, where.path));
  }
  strings found = directories_apart(directories, where, library);
  found.append(*where.cached_directories);
  return found;
}

CULOAD_END_DETAIL
