// Whether the members of a family are of one release.
#pragma once

#include <cuload/detail/linker/linker.hpp>
#include <cuload/detail/packages/cuda_of_file.hpp>

#include "family.hpp"
#include "part_names.hpp"

CULOAD_BEGIN_DETAIL

/// A loaded part is reported as such: the trouble is then the order of loading, not the install.
inline bool is_loaded_part(const family& group, const family_member& member) {
  return member.is_loaded && member.file != &group.head();
}

/// Narrows the family's CUDA to that of `member`.
inline void check_member_cuda(snapshot& system, family& group, const family_member& member) {
  const cuda_range cuda = cuda_of(system, *member.file);
  if (group.cuda.overlaps(cuda)) {
    group.cuda = group.cuda & cuda;
    return;
  }
  const auto kind = is_loaded_part(group, member) ? problem_kind::loaded_part_has_other_cuda
                                                  : problem_kind::part_has_other_cuda;
  group.problems.push_back(problem_with(*member.file, kind)
                               .with_found(catalog::newest_major(cuda))
                               .with_other_file(group.head().path));
}

/// Whether the member's own name or metadata gives a version to compare.
inline bool has_comparable_version(snapshot& system, const family& group, library_file& file) {
  if (group.members.size() == 1 || file.name.entry->named_by_minor) return false;
  return facts_of(system, file).is_own_version;
}

inline void check_member_version(family& group, const family_member& member,
                                 const library_file& reference) {
  const version& found = member.file->facts->version;
  const version& expected = reference.facts->version;
  if (!are_different(found, expected)) return;
  const auto kind = is_loaded_part(group, member) ? problem_kind::loaded_part_has_other_version
                                                  : problem_kind::part_has_other_version;
  group.problems.push_back(problem_with(*member.file, kind)
                               .with_found(found)
                               .with_other_file(reference.path)
                               .with_expected(expected));
}

/// A member that has been overwritten has no version to compare, but is not of the wheel's release.
inline void check_members_are_from_wheel(family& group) {
  for (const family_member& member : group.members) {
    const std::optional<release_facts>& facts = member.file->facts;
    if (!facts || !facts->origin.file_replaced) continue;
    group.problems.push_back(problem_with(*member.file, problem_kind::part_not_from_wheel)
                                 .with_library(facts->origin.name)
                                 .with_expected(facts->origin.release));
  }
}

/// cuDNN 9 asks the system loader for libcudnn_ops.so.9.10.2, then for .so.9.10, and only then for
/// the .so.9 that is preloaded. Returns the file that it would get by the first two; null if none.
inline const library_file* part_opened_by_version(snapshot& system, const library_file& head,
                                                  const library_file& part,
                                                  const version& release) {
  for (const version& suffix : {release, version{release[0], release[1]}}) {
    const std::string name = catalog::file_name(part.name.base, suffix.str());
    if (const library_file* file = system_linker::find(system, {name, head, {}})) return file;
  }
  return nullptr;
}

inline maybe_problem check_parts_opened_by_version(snapshot& system, const family& group) {
  library_file& head = group.head();
  const int first_major = head.name.entry->opens_parts_by_version_from;
  if (first_major == 0 || !naming::has_versioned_file_names || !head.contents) return {};
  const version release = facts_of(system, head).version;
  if (release[0] < first_major || release[2] < 0) return {};
  for (const family_member& part : group.members) {
    if (part.file == &head || (part.is_loaded && group.head_is_loaded())) continue;
    const library_file* opened = part_opened_by_version(system, head, *part.file, release);
    if (opened && !opened->is_same_file(*part.file)) {
      return problem_with(head, problem_kind::would_open_other_part)
          .with_library(head.name.name)
          .with_other_file(opened->path);
    }
  }
  return {};
}

/// Sets the family's CUDA, and adds a problem for each member that is of another release.
inline void check_one_release(snapshot& system, family& group) {
  const library_file* reference = nullptr;  // the first member with a version to compare
  for (const family_member& member : group.members) {
    check_member_cuda(system, group, member);
    if (!has_comparable_version(system, group, *member.file)) continue;
    if (!reference) reference = member.file;
    check_member_version(group, member, *reference);
  }
  if (reference) check_members_are_from_wheel(group);
  if (maybe_problem error = check_parts_opened_by_version(system, group)) {
    group.problems.push_back(std::move(*error));
  }
}

CULOAD_END_DETAIL
