// The candidates that do not come from a search location: a file that the request or a variable
// names, and the copies that the process has loaded.
#pragma once

#include "directory_settings.hpp"
#include "search_context.hpp"

CULOAD_BEGIN_DETAIL

/// Where a bare file name is: in the first of the search path's directories that has it, or else in
/// the current one.
inline string locate_file_name(search_context& search, const string& name,
                               const library_name& library) {
  search_locations& locations = search.locations_for(*library.entry);
  for (std::size_t index = 0; const location* where = locations.at(index); ++index) {
    for (const string& directory : directories_of(search.directories, *where, library)) {
      if (search.directories.list(directory).has(name)) return os::join(directory, name);
    }
  }
  return os::absolute(name);
}

/// Null if the request names no file for `library`.
inline library_file* requested_file(search_context& search, const library_name& library) {
  for (named_file& named : search.named_files) {
    if (named.library != library.name) continue;
    if (!os::is_absolute(named.path)) named.path = locate_file_name(search, named.path, library);
    return &search.files.open(named.path);
  }
  return nullptr;
}

/// Whether the request names a file for `library`, or for the head of its family.
inline bool is_fixed_by_request(search_context& search, const library_name& library) {
  const catalog::entry* family = catalog::find(library.entry->family);
  return requested_file(search, library) ||
         (family && requested_file(search, catalog::named(*family)));
}

/// The file that the request names, or else CULOAD_LIBRARY_<NAME>; null if neither does.
inline library_file* overriding_file(search_context& search, const library_name& library) {
  if (is_fixed_by_request(search, library)) return requested_file(search, library);
  if (!search.locations.includes(source::override)) return nullptr;
  const string value = os::variable_text(override_variable(library));
  const string_view path = trim(value, quotes_and_blanks);
  return path.empty() ? nullptr : &search.files.open(os::absolute(path));
}

/// The only file that those allow for `library`: its own override, or else the part beside
/// the override of its family's head. Null if they leave the choice open.
inline library_file* only_allowed_file(search_context& search, const library_name& library) {
  if (library_file* named = overriding_file(search, library)) return named;
  const catalog::entry* family = catalog::find(library.entry->family);
  if (!family) return nullptr;
  const library_file* head = overriding_file(search, catalog::named(*family));
  if (!head) return nullptr;
  const string_view suffix =
      catalog::suffix_of(os::file_name(head->path), head->name.base).value_or("");
  const string name = catalog::file_name(library.base, suffix);
  library_file& part = search.files.open(os::join(head->directory(), name));
  return part.error ? nullptr : &part;
}

/// The copies of `library` that the process has loaded, one for each SONAME.
inline vector<candidate> loaded_copies(snapshot& system, const library_name& library) {
  vector<candidate> copies;
  for (const process_module& module : system.process.mapped) {
    const bool is_this_library = library.soname.empty()
                                     ? catalog::suffix_of(module.soname, library.base).has_value()
                                     : os::same_name(module.soname, library.soname);
    if (is_this_library && system.loaded_module(module.soname) == &module) {
      copies.push_back(candidate::loaded(system.file_of(module)));
    }
  }
  return copies;
}

CULOAD_END_DETAIL
