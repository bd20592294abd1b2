// How ld.so looks for a name in one list of directories, or in its cache.
#pragma once

#include <cuload/detail/formats/ld_cache.hpp>

#include "elf_search_order.hpp"

CULOAD_BEGIN_DETAIL

/// Whether ld.so goes on past a file. It stops at one with any other problem, and fails.
inline bool is_passed_over(const library_file& file) {
  if (!file.error) return false;
  if (!file.contents) return reason_of(*file.error) == reason::unreadable;
  // The search's own reader may have failed on what follows the header.
  os::file opened;
  if (opened.open(file.path)) return true;
  reader in(file.path, opened);
  return elf::is_for_another_machine(in, os::cpu.elf);
}

/// ld.so gives up a list at any error of `open` but ENOENT and EACCES, as for a link to itself.
inline bool error_ends_list(const library_file& file) {
  return file.error && file.error->kind == problem_kind::cannot_open &&
         file.error->error.kind != os::error::denied;
}

inline bool may_contain(const searched_directory& directory, string_view name) {
  // A listing leaves out the names that start with a dot.
  return !directory.entries || starts_with(name, ".") || directory.entries->has(name);
}

inline bool has_entry(const searched_directory& directory, string_view name) {
  if (directory.entries) return may_contain(directory, name);
  return os::identify(os::join(directory.path, name)).has_value();
}

/// Adds the legacy subdirectories below `directory` that exist and are made of the names from
/// `first` on. The loader tries every path with a name before any path without it.
inline void add_legacy_subdirectories(snapshot& system, const searched_directory& directory,
                                      std::size_t first, strings& found) {
  const strings& names = system.hardware().legacy_names;
  string absent;  // the platform may have the name of the capability that follows it
  for (std::size_t i = first; i < names.size(); ++i) {
    if (names[i] == absent) continue;
    if (!has_entry(directory, names[i])) {
      absent = names[i];
      continue;
    }
    searched_directory below;
    below.path = os::join(directory.path, names[i]);
    add_legacy_subdirectories(system, below, i + 1, found);
    add_once(found, below.path);
  }
}

inline strings hwcaps_subdirectories(snapshot& system, const searched_directory& directory) {
  strings found;
  const strings& levels = system.hardware().glibc_hwcaps;
  if (!levels.empty() && has_entry(directory, "glibc-hwcaps")) {
    for (const string& level : levels) {
      found.push_back(os::join(directory.path, "glibc-hwcaps/" + level));
    }
  }
  add_legacy_subdirectories(system, directory, 0, found);
  return found;
}

/// One listing answers for every name and subdirectory, and the search for NVIDIA's libraries has
/// often made it already. The default directories are too long for that.
inline void examine_directory(snapshot& system, const string& entry,
                              searched_directory& directory) {
  directory.path = absolute_in_process(system, entry);
  directory.exists = true;
  if (!contains(system.loader_settings().default_directories, directory.path)) {
    const listing& entries = system.directories.list(directory.path);
    const os::error& error = entries.error;
    const bool is_a_file = error.kind == os::error::not_a_directory;
    if (!error) directory.entries = &entries;
    directory.exists = error.kind != os::error::missing && !is_a_file;
    // ld.so never checks that a relative entry is a directory, and so meets ENOTDIR. glibc 2.36
    // gives up there, and 2.39 goes on.
    directory.ends_list =
        is_a_file && !os::is_absolute(entry) && os::glibc_version() < version{2, 39};
  }
  if (directory.exists) directory.hwcaps_subdirectories = hwcaps_subdirectories(system, directory);
}

/// The default directories, less those that are absent or are links to an earlier one: since /usr
/// was merged, half of them are.
inline const strings& distinct_default_directories(snapshot& system) {
  optional<strings>& distinct = system.loader.distinct_defaults;
  if (distinct) return *distinct;
  distinct.emplace();
  strings inodes;
  for (const string& directory : system.loader_settings().default_directories) {
    const optional<os::identity> id = os::identify(directory);
    if (!id) continue;
    const string inode = cat({id->volume, ":", id->index});
    if (id->index == 0 || !contains(inodes, inode)) distinct->push_back(directory);
    inodes.push_back(inode);
  }
  return *distinct;
}

inline bool is_taken(snapshot& system, const loader_request& request, const library_file& file) {
  if (is_passed_over(file)) return false;
  return file.error || !is_secure_preload(system, request) || os::is_set_uid(file.path);
}

/// Null if the loader goes on to its next list.
inline library_file* find_in_list(snapshot& system, const loader_request& request,
                                  const search_list& list) {
  directories_in entries(system, list);
  for (string entry = entries.next(); !entry.empty(); entry = entries.next()) {
    if (request.skips_working_directory && entry == ".") continue;
    const searched_directory& directory = system.loader.directories.of(
        entry, [&](searched_directory& added) { examine_directory(system, entry, added); });
    if (directory.ends_list) return nullptr;
    if (!directory.exists) continue;
    for (const string& subdirectory : directory.hwcaps_subdirectories) {
      library_file& file = system.files.open(os::join(subdirectory, request.name));
      if (is_taken(system, request, file)) return &file;
    }
    if (!may_contain(directory, request.name)) continue;
    library_file& file = system.files.open(os::join(directory.path, request.name));
    if (is_taken(system, request, file)) return &file;
    if (error_ends_list(file)) return nullptr;
  }
  return nullptr;
}

/// The one path that the cache gives for a name; empty if there is none. The entries for
/// glibc-hwcaps come first, and the best of those wins. Failing that, the first that may be used.
inline string_view best_in_ld_cache(snapshot& system, const string& name) {
  const string& cache = system.ld_cache();
  string_view best;
  std::size_t best_rank = npos;
  for (const cached_library& row : find_in_ld_cache(cache, name, os::cpu.ld_cache)) {
    if (row.soname != name) continue;
    const optional<cached_hwcaps> wanted = glibc_hwcaps_of(cache, row);
    if (!wanted) {
      if (!best.empty()) return best;
      if (row.hwcap == 0 || (row.hwcap & ~system.hardware().legacy_cache_bits) == 0)
        return row.path;
      continue;
    }
    const strings& levels = system.hardware().glibc_hwcaps;
    if (wanted->isa_level > levels.size()) continue;
    for (std::size_t rank = 0; rank < levels.size() && rank < best_rank; ++rank) {
      if (levels[rank] != wanted->subdirectory) continue;
      best = row.path;
      best_rank = rank;
    }
  }
  return best;
}

/// If the cache's file is gone, the loader tries none of its other entries.
inline library_file* find_in_cache(snapshot& system, const loader_request& request) {
  const string_view path = best_in_ld_cache(system, request.name);
  if (path.empty()) return nullptr;
  const bool skips_defaults = request.importer.contents->headers.skips_default_directories;
  if (skips_defaults && is_below_default_directory(system, path)) return nullptr;
  library_file& file = system.files.open(os::absolute(path));
  return is_passed_over(file) ? nullptr : &file;
}

CULOAD_END_DETAIL
