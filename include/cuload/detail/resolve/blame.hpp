// From an unmet demand to the library and the file that a failure is blamed on.
#pragma once

#include <cuload/detail/loader_model/loader_path.hpp>

#include "package_advice.hpp"
#include "search_record.hpp"

CULOAD_BEGIN_DETAIL

/// The names that `library` has in those releases. More than a few are given as a pattern.
inline strings file_names_of(const library_name& library, cuda_range cuda) {
  constexpr std::size_t most_names = 3;
  if (!library.soname.empty()) return {library.soname};
  strings names;
  for (const string& abi : catalog::suffixes(*library.entry, cuda)) {
    add_once(names, catalog::file_name(library.base, abi));
  }
  if (names.empty() || names.size() > most_names) return {catalog::file_name(library.base, "*")};
  return names;
}

/// The CULOAD_LIBRARY_<NAME> that led to `copy`; empty if none did.
inline string variable_that_named(search_context& search, const candidate& copy,
                                  const library_name& library) {
  if (overriding_file(search, copy.file->name) == copy.file)
    return override_variable(copy.file->name);
  if (copy.is_named && overriding_file(search, library)) return override_variable(library);
  return {};
}

inline void blame_copy(search_context& search, const candidate& copy, optional<reason> why,
                       blamed_library& blamed) {
  library_file& file = *copy.file;
  blamed.path = file.path;
  blamed.from = copy.from;
  blamed.is_requested_file = is_fixed_by_request(search, blamed.name);
  if (!is_fixed_by_request(search, blamed.name)) {
    blamed.variable = variable_that_named(search, copy, blamed.name);
  }
  blamed.soname_is_loaded = search.loaded_module(file.name.soname) != nullptr;
  // Where links have mixed two installs, each install is whole, and reinstalling it cures nothing.
  const bool is_mixed_by_link = why == reason::mixed_release && file.is_link;
  if (!is_mixed_by_link) blamed.origin = facts_of(search, file).origin;
}

/// The entry of the loader's path that one of the loaded files in a problem came from. Empty
/// if there is none.
inline string entry_to_blame(search_context& search, const problem& wrong) {
  const problem& root = root_cause(wrong);
  const string loader_path = os::variable_text(os::loader_path_variable);
  strings entries;
  for (const string* path : {&root.file, &root.other_file, &root.importer}) {
    if (path->empty()) continue;
    const library_file& file = search.files.open(*path);
    const process_module* loaded = search.loaded_module(file.name.soname);
    const bool is_loaded = loaded && search.file_of(*loaded).is_same_file(file);
    if (is_loaded) add_once(entries, entry_leading_to(loader_path, file));
  }
  for (const string& entry : entries) {
    if (!entry.empty()) return entry;
  }
  return {};
}

inline bool prefers_conda(const search_context& search) {
  return os::variable("CONDA_PREFIX") && !os::variable("VIRTUAL_ENV") &&
         search.locations.includes(source::conda);
}

/// The file that a loaded library is in the process for: the first that links it, or that links
/// another of NVIDIA's which does. Empty if there is none, as after a dlopen.
inline string loader_of(search_context& search, string soname) {
  for (std::size_t steps = 0; steps < limits::plan; ++steps) {
    const library_file* within_cuda = nullptr;
    for (const process_module& module : search.process.mapped) {
      const library_file& file = search.file_of(module);
      if (!file.contents || !contains(file.contents->headers.needed, soname)) continue;
      if (!file.name.listed()) return file.path;
      within_cuda = &file;
    }
    if (!within_cuda) break;
    soname = within_cuda->name.soname;
  }
  return {};
}

/// All but the copy at fault, and the advice.
inline blamed_library blame_library(search_context& search, const goal& wanted,
                                    const best_attempt& best, const library_name& library) {
  blamed_library blamed;
  blamed.name = library;
  blamed.rule = rule_for(wanted, library);
  blamed.releases = best.terms.cuda;
  blamed.cuda_was_given = best.major_was_given;
  blamed.prefers_conda = prefers_conda(search);
  blamed.file_names = file_names_of(library, best.terms.cuda);
  return blamed;
}

/// The solver stops at the first library that is not there. This finds the others.
inline void add_other_absences(resolve_context& search, const goal& wanted,
                               const best_attempt& best, resolution& failed) {
  vector<library_name> absent;
  installed_source installed(search, wanted, best.terms);
  solver past_absences(installed, best.terms.cuda, linking_rules::preferred);
  past_absences.collect_absent(absent);
  past_absences.solve(wanted.demands);

  const auto has_no_family = [&](const library_name& part) {
    return any_of(absent, [&](const library_name& head) { return head.name == family_name(part); });
  };
  failed.blamed->has_no_family = has_no_family(failed.blamed->name);
  strings families = {family_name(failed.blamed->name)};
  for (const library_name& library : absent) {
    if (contains(families, family_name(library))) continue;
    families.push_back(family_name(library));
    blamed_library blamed = blame_library(search, wanted, best, library);
    blamed.has_no_family = has_no_family(library);
    blamed.packages = advice_for(search, blamed, nullptr, failed.binary);
    failed.also_absent.push_back(blamed);
  }
}

inline void write_failure(resolve_context& search, const goal& wanted, const best_attempt& best,
                          resolution& failed) {
  const unmet_demand& unmet = *best.result.unmet;
  const library_name& library = unmet.root_library;
  const cuda_range cuda = best.terms.cuda;
  failed.error = unmet.why;
  failed.cuda = best.terms.cuda_major;
  failed.requested = unmet.library.name;
  blamed_library& blamed = failed.blamed.emplace(blame_library(search, wanted, best, library));

  const vector<candidate> lost = lost_files_before(search, nullptr, library, cuda);
  for (const candidate& copy : lost) failed.rejected.push_back(rejection_of_lost(copy, library));
  // A damaged wheel explains more than "not found" does, or a copy for another CUDA.
  const optional<reason> why = unmet.root_reason();
  blamed.is_lost = !lost.empty() && (!why || why == reason::wrong_cuda);
  const candidate& culprit = blamed.is_lost ? lost.front() : unmet.root_copy;
  if (culprit.file) blame_copy(search, culprit, why, blamed);
  if (blamed.soname_is_loaded) {
    blamed.loader_path_entry = entry_to_blame(search, unmet.why);
    blamed.loaded_by = loader_of(search, culprit.file->name.soname);
  }
  blamed.packages = advice_for(search, blamed, culprit.file, failed.binary);
  if (!culprit.file) add_other_absences(search, wanted, best, failed);
}

CULOAD_END_DETAIL
