// The files in one directory that might be a given library.
#pragma once

#include <cuload/detail/files/snapshot.hpp>

CULOAD_BEGIN_DETAIL

using file_list = vector<library_file*>;

/// Adds `file` unless it is another name for one in the list. Of the two, the SONAME is kept.
inline void add_unless_alias(file_list& files, library_file& file) {
  auto* alias =
      find_if(files, [&](const library_file* other) { return naming::are_aliases(*other, file); });
  if (!alias) {
    files.push_back(&file);
    return;
  }
  if (os::file_name(file.path) != file.name.soname) return;
  const bool is_hard_link = !file.is_link && !(*alias)->is_link;
  if (is_hard_link) {
    files.push_back(&file);
  } else {
    *alias = &file;
  }
}

/// `cp`, and the packing of a wheel, turn the link libX.so.9 into a copy of libX.so.9.1.0. Whether
/// `original` is that file.
inline bool is_original_of(file_cache& cache, const library_file& original,
                           const library_file& copy) {
  if (original.error || copy.error || copy.is_link) return false;
  return starts_with(original.path, copy.path + '.') && original.name.soname == copy.name.soname &&
         cache.look_alike(*original.contents, *copy.contents);
}

/// Whether the library belongs to a family that opens its own files by their full versions.
inline bool is_opened_by_version(const catalog::entry& library) {
  const catalog::entry* head = library.family.empty() ? &library : catalog::find(library.family);
  return head && head->opens_parts_by_version_from != 0;
}

/// Of a copy and its original, the one that others will open, so that only one is ever mapped. The
/// system loader opens the copy, and so does a framework that loads its wheels by path.
inline library_file& copy_or_original(library_file& copy, library_file& original) {
  if (is_opened_by_version(*copy.name.entry)) return original;
  copy.original = &original;
  return copy;
}

/// Puts the file that a SONAME selects before the other releases beside it. A copy and its original
/// count as one.
inline file_list selected_first(file_cache& cache, file_list files) {
  file_list ordered;
  for (library_file*& slot : files) {
    if (!slot || os::file_name(slot->path) != slot->name.soname) continue;
    library_file* selected = std::exchange(slot, nullptr);
    auto* original = find_if(files, [&](const library_file* other) {
      return other && is_original_of(cache, *other, *selected);
    });
    if (original) {
      selected = &copy_or_original(*selected, *std::exchange(*original, nullptr));
    }
    ordered.push_back(selected);
  }
  for (library_file* file : files) {
    if (file) ordered.push_back(file);
  }
  return ordered;
}

/// Its SONAME if it has one, or else all that it is known to have had.
inline strings possible_sonames(const library_name& library) {
  if (!library.soname.empty()) return {library.soname};
  strings names;
  for (const string& abi : catalog::suffixes(*library.entry, {})) {
    names.push_back(catalog::file_name(library.base, abi));
  }
  return names;
}

/// Tries the names that the library is known to have, without listing the directory.
inline file_list probe_directory(snapshot& system, const string& directory,
                                 const library_name& library) {
  file_list files;
  for (const string& name : possible_sonames(library)) {
    const string path = os::join(directory, name);
    if (os::identify(path)) add_unless_alias(files, system.files.open(path));
  }
  return files;
}

/// The files whose names start as the library's do, the newest ABI first, each under one name.
inline file_list scan_directory(snapshot& system, const string& directory,
                                const library_name& library) {
  const listing& entries = system.directories.list(directory);
  if (entries.is_unlistable()) return probe_directory(system, directory, library);
  file_list files;
  for (const string_view name : entries.starting_with(library.base)) {
    if (os::same_name(name, library.soname) || catalog::suffix_of(name, library.base)) {
      add_unless_alias(files, system.files.open(os::join(directory, name)));
    }
  }
  return selected_first(system.files, std::move(files));
}

CULOAD_END_DETAIL
