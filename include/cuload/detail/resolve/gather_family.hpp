// From a candidate to its family: the head, and the parts beside it.
#pragma once

#include <cuload/detail/files/link_stub.hpp>
#include <cuload/detail/search/loader_candidates.hpp>
#include <cuload/detail/search/off_path.hpp>

#include "family_checks.hpp"
#include "file_checks.hpp"

CULOAD_BEGIN_DETAIL

/// The file with the SONAME of `wanted` beside `file`, of the same release if there are several.
/// Failing that, the broken file that stands in its place. Null if there is neither.
inline library_file* find_beside(snapshot& system, library_file& file, const library_name& wanted) {
  const version release = facts_of(system, file).version;
  for (const string& directory : directories_beside(file)) {
    library_file* of_other_release = nullptr;
    library_file* broken = nullptr;
    for (library_file* neighbour : scan_directory(system, directory, wanted)) {
      if (neighbour->provides(wanted.soname)) {
        if (!release.known() || facts_of(system, *neighbour).version == release) return neighbour;
        if (!of_other_release) of_other_release = neighbour;
        continue;
      }
      const string file_name = os::folded(os::file_name(neighbour->path));
      if (!broken && starts_with(file_name, os::folded(wanted.soname))) broken = neighbour;
    }
    if (of_other_release) return of_other_release;
    if (broken) return broken;
  }
  return nullptr;
}

/// The file that a variable names for `wanted`, or else the one beside `file`.
inline library_file* find_relative(search_context& search, library_file& file,
                                   const library_name& wanted) {
  library_file* named = overriding_file(search, wanted);
  return named ? named : find_beside(search, file, wanted);
}

/// Why a file cannot serve as the library `wanted`.
inline maybe_problem check_member_file(snapshot& system, library_file& file,
                                       const library_name& wanted) {
  if (file.error) return file.error;
  if (maybe_problem error = check_file_name(file)) return error;
  if (!file.provides(wanted.soname)) {
    return problem_with(file, problem_kind::misnamed_part)
        .with_found(file.name.soname)
        .with_expected(wanted.soname);
  }
  return check_use(system, file, 0);
}

/// A relative that the system loader would refuse says nothing against the rest of its family.
inline bool is_mappable(const library_file& file) {
  return file.contents && !file.error && !loader_model::check_mappable(file, load_time::run_time);
}

/// The head of the family that `file` is a part of. A file with no valid head stands alone.
inline library_file& find_head(search_context& search, library_file& file) {
  const catalog::entry* family_entry = catalog::find(file.name.entry->family);
  if (!family_entry || file.name.entry->named_by_minor) return file;
  const string soname = catalog::file_name(catalog::named(*family_entry).base, file.name.abi);
  const library_name wanted = catalog::identify(soname);
  library_file* head = find_relative(search, file, wanted);
  return head && is_mappable(*head) && !check_member_file(search, *head, wanted) ? *head : file;
}

inline bool is_same_release(snapshot& system, library_file& a, library_file& b) {
  const release_facts& of_a = facts_of(system, a);
  const release_facts& of_b = facts_of(system, b);
  if (of_a.is_own_version && of_b.is_own_version) return of_a.version == of_b.version;
  return system.files.look_alike(*a.contents, *b.contents);
}

/// Adds the copy that the process has loaded, in place of the family's `own`, which may be null.
inline void add_loaded_member(snapshot& system, family& group, library_file& loaded,
                              library_file* own) {
  const bool is_comparable = own && is_mappable(*own) && loaded.contents && !group.head_is_loaded();
  group.members.push_back({&loaded, true});
  if (is_comparable && !is_same_release(system, *own, loaded)) {
    group.problems.push_back(problem_with(loaded, problem_kind::loaded_part_of_other_release)
                                 .with_other_file(own->path));
  }
}

/// Returns false if the member is neither loaded nor there.
inline bool add_member(snapshot& system, family& group, const library_name& name,
                       library_file* own) {
  if (const process_module* loaded = system.loaded_module(name.soname)) {
    add_loaded_member(system, group, system.file_of(*loaded), own);
    return true;
  }
  if (!own) return false;
  if (maybe_problem error = check_member_file(system, *own, name)) {
    group.problems.push_back(*error);
  } else {
    group.members.push_back({own});
  }
  return true;
}

/// The part beside `head`. If that will not do, the one that the system loader would give `head`,
/// where `head` links it or their versions show them to be of one release. Null if there is none.
inline library_file* find_part(search_context& search, library_file& head,
                               const library_name& part) {
  library_file* own = find_relative(search, head, part);
  if (!head.contents || overriding_file(search, part)) return own;
  const version release = facts_of(search, head).version;
  const auto may_serve = [&](library_file& file) {
    return file.provides(part.soname) && is_mappable(file) &&
           (part.entry->named_by_minor || !are_different(facts_of(search, file).version, release));
  };
  if (own && may_serve(*own)) return own;
  const bool is_bound =
      part.entry->named_by_minor || contains(head.contents->headers.needed, part.soname);
  for (const candidate& copy : loader_candidates(search, &head, part)) {
    if (!may_serve(*copy.file)) continue;
    if (is_bound || (release[2] >= 0 && facts_of(search, *copy.file).version[2] >= 0))
      return copy.file;
  }
  return own;
}

inline void add_parts(search_context& search, family& group, library_file& found,
                      bool found_is_head) {
  library_file& head = group.head();
  strings sonames = part_sonames(search, head);
  if (!found_is_head) add_once(sonames, found.name.soname);
  strings missing;
  for (const string& soname : sonames) {
    const library_name part = catalog::identify(soname);
    const bool is_found = os::same_name(soname, found.name.soname);
    library_file* own = is_found ? &found : find_part(search, head, part);
    if (!add_member(search, group, part, own)) missing.push_back(soname);
  }
  // Of a loaded library whose file is gone nothing is known, not even what was beside it.
  if (!missing.empty() && head.contents) {
    group.problems.push_back(problem_with(head, problem_kind::parts_missing).with_names(missing));
  }
}

/// `copy` may be the head or any part.
inline family gather_family(search_context& search, const candidate& copy) {
  family group;
  library_file& head = find_head(search, *copy.file);
  if (&head == copy.file) {
    group.members.push_back({&head, copy.is_loaded});
  } else {
    add_member(search, group, head.name, &head);
  }
  add_parts(search, group, *copy.file, &group.head() == copy.file);
  check_one_release(search, group);
  return group;
}

CULOAD_END_DETAIL
