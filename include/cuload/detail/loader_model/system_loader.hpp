// The model of this platform's system loader. Each implementation answers:
//
//   search_order             the lists of directories that the loader tries for a name
//   search                   the file that it would open for a name that is not loaded, and why
//   find                     the same file alone; null if there is none
//   loader_path_directories  the directories that a value of LD_LIBRARY_PATH or PATH names
//   expand_name              the name that a DT_NEEDED entry or an import stands for; empty if none
//   names_of                 the names that a file answers to, once it is mapped
//   find_module              the process's module that answers to a name; null if there is none
//   check_mappable           why the loader would refuse a valid file
//   preloads                 the names that a fresh process loads before its program's needs
//   is_virtual               whether the loader answers to a name with no file at all
//   supplies_unseen          whether the system supplies a name that `find` has no file for
//   is_part_of_system        whether a file is the system's own, whose dependencies need no check
//   binds_to                 whether any import is tied to the library of that name
//   must_export_imports      whether a library that cuload does not plan is checked for each import
//   missing_unbound_import   an import that is tied to no library, and that only this one could
//                            supply
//
// link_map.hpp adds what one load has mapped so far, and prediction.hpp follows a whole load.
// docs/search.md says what is not modelled.
#pragma once

#include "elf_loader.hpp"
#include "windows_loader.hpp"

CULOAD_BEGIN_DETAIL

using loader_model = os::for_this_platform<elf_loader, windows_loader>;

/// What the loader does when `opener` opens a name that is not loaded. `loader` is the entry of the
/// file that brought `opener` in, and may be null.
inline loader_answer search_by_name(snapshot& system, const library_file& opener,
                                    const string& name, const link_entry* loader = nullptr) {
  // A plain LoadLibrary searches as a program's start does: on PATH, and not beside its caller.
  constexpr os::per_platform<load_time> order = {load_time::run_time, load_time::start};
  return loader_model::search(system, {name, opener, loader, order.here()});
}

CULOAD_END_DETAIL
