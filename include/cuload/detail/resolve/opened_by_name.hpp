// Which libraries a file opens by name, and which files the system loader would give it.
#pragma once

#include <cuload/detail/loader_model/system_loader.hpp>
#include <cuload/detail/packages/release_facts.hpp>

#include "linked_code.hpp"

CULOAD_BEGIN_DETAIL

/// Whether the row is about `file`. One whose version may be late enough is taken to be.
inline bool is_opener(snapshot& system, library_file& file, const catalog::opened_later_row& row) {
  if (row.library != file.name.name) return false;
  if (!row.since.known() && !row.below.known()) return true;
  version release = facts_of(system, file).version;
  if (!release.known() && catalog::native_names::starts_with_major(file.name.abi)) {
    release = leading_version(file.name.abi);
  }
  if (!release.known() || is_known_to_be_older(release, row.since)) return false;
  return !row.below.known() || release < row.below;
}

/// The name that the row's library is opened by in those releases. Empty if there is none.
inline optional<library_name> name_opened(const catalog::opened_later_row& row, cuda_range cuda) {
  const library_name library = catalog::named(*catalog::find(row.opens));
  const strings abis = row.abi.empty() ? catalog::suffixes(*library.entry, cuda) : strings{row.abi};
  if (library.base.empty() || abis.empty()) return std::nullopt;
  return catalog::identify(catalog::file_name(library.base, abis.front()));
}

/// If so, what it opens by name was planned then.
inline bool was_loaded_by_cuload(const snapshot& system, const library_file& file) {
  const vector<found_library>& loaded = system.process.confirmed;
  return any_of(loaded, [&](const found_library& library) { return library.path == file.path; });
}

/// The file that `opener` gets when it opens `name`, unless that is loaded. Null if it gets none.
inline const library_file* file_opened_by(snapshot& system, const library_file& opener,
                                          const string& name) {
  return opener.contents ? search_by_name(system, opener, name).file : nullptr;
}

CULOAD_END_DETAIL
