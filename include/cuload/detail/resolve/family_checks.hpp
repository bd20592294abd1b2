// Whether the members of a family are of one release.
#pragma once

#include <cuload/detail/loader_model/system_loader.hpp>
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

/// Compares the members whose own contents, names or metadata give a version.
inline void check_member_versions(family& group) {
  const library_file* reference = nullptr;
  for (const family_member& member : group.members) {
    const library_file& file = *member.file;
    if (file.name.entry->named_by_minor || !file.facts->is_own_version) continue;
    if (!reference) reference = &file;
    check_member_version(group, member, *reference);
  }
}

/// The first member whose claim has fared in this way; null if there is none.
inline library_file* member_with(const family& group, claim_check check) {
  for (const family_member& member : group.members) {
    if (member.file->name.entry->named_by_minor) continue;
    if (member.file->facts->check == check) return member.file;
  }
  return nullptr;
}

/// Where one member's contents belie its name, the whole family may have been replaced or renamed.
/// Headers say even less. Either way, a claim that cannot be checked is no longer believed.
inline void doubt_unchecked_claims(family& group) {
  const library_file* contradicted = member_with(group, claim_check::contradicted);
  const library_file* known = contradicted;
  if (!known) known = member_with(group, claim_check::confirmed);
  if (!known) return;
  for (const family_member& member : group.members) {
    release_facts& facts = *member.file->facts;
    if (facts.check != claim_check::unchecked || member.file->name.entry->named_by_minor) continue;
    const bool shares_false_claim = contradicted && facts.claimed == contradicted->facts->claimed;
    const bool is_weak = shares_false_claim || !facts.is_own_version;
    if (is_weak && are_different(facts.claimed, known->facts->version)) facts.doubt();
  }
}

/// A member that was written after its wheel's RECORD, while another was not, has been replaced or
/// edited. That is reason enough to read all of it.
inline void check_rewritten_members(snapshot& system, family& group) {
  const auto is_as_installed = [](const family_member& member) {
    return is_untouched(member.file->facts->origin);
  };
  if (none_of(group.members, is_as_installed)) return;
  for (const family_member& member : group.members) {
    check_digest(system, *member.file, *member.file->facts);
  }
}

/// conda keeps the times at which a package's files were built. So a member that is much newer than
/// one whose version has been read was replaced or edited, and its package's record is worth
/// reading.
inline bool has_member_newer_than_package(const family& group) {
  constexpr std::uint64_t one_hour =
      3'600'000'000'000;  // in the nanoseconds of POSIX; more elsewhere
  const library_file* confirmed = member_with(group, claim_check::confirmed);
  if (!confirmed || confirmed->facts->origin.record.empty()) return false;
  return any_of(group.members, [&](const family_member& member) {
    const library_file& file = *member.file;
    return file.contents && file.facts->check == claim_check::unchecked &&
           file.contents->id.modified > confirmed->contents->id.modified + one_hour;
  });
}

inline void compare_with_conda_records(snapshot& system, family& group) {
  for (const family_member& member : group.members) {
    release_facts& facts = *member.file->facts;
    if (facts.origin.record.empty()) continue;
    const std::uint64_t recorded = size_in_conda_record(
        system.directories.text(facts.origin.record), os::file_name(member.file->real_path()));
    facts.origin.size = compare_size(system.files, *member.file, recorded);
    if (facts.check == claim_check::unchecked && is_unlike_record(facts.origin.size)) facts.doubt();
  }
}

/// Whether `file` is surely not from the package that installed `intact`, whose record lists both.
inline bool is_from_elsewhere(snapshot& system, const library_file& file,
                              const library_file& intact) {
  const package_origin& origin = file.facts->origin;
  if (origin.release != intact.facts->origin.release) return false;
  if (origin.size == size_match::too_much_code) return true;
  return origin.size == size_match::less_unless_stripped &&
         !file_evidence::is_unstripped(system.files.reader_of(*intact.contents));
}

/// A member that has been overwritten may have no version to compare. It is still a mix, if another
/// member is the package's own.
inline void check_members_are_from_package(snapshot& system, family& group) {
  const auto is_intact = [](const family_member& member) {
    const release_facts& facts = *member.file->facts;
    return facts.check == claim_check::confirmed && is_recorded_file(facts.origin.size) &&
           !member.file->name.entry->named_by_minor;
  };
  auto* intact = find_if(group.members, is_intact);
  if (!intact) return;
  for (const family_member& member : group.members) {
    const release_facts& facts = *member.file->facts;
    if (facts.check != claim_check::doubted || member.file->name.entry->named_by_minor) continue;
    if (!is_from_elsewhere(system, *member.file, *intact->file)) continue;
    group.problems.push_back(problem_with(*member.file, problem_kind::part_not_from_wheel)
                                 .with_library(facts.origin.name)
                                 .with_expected(facts.origin.release));
  }
}

inline bool has_ptx_version(reader& in, const version& wanted) {
  bool is_found = false;
  for (const section& part : native_sections(in)) {
    if (!fatbin::is_linked_section(part.name)) continue;
    fatbin::walk(in, part.range, [&](const fatbin::container& entries, std::uint64_t) {
      if (fatbin::ptx_version_in(entries) == wanted) is_found = true;
      return !is_found;
    });
  }
  return is_found;
}

/// cuBLAS has no version of its own, and reports that of whichever cuBLASLt is loaded. But the two
/// come from one toolkit, which shows in the version of their PTX.
inline void check_built_together(snapshot& system, family& group) {
  library_file& head = group.head();
  if (!has_word(catalog::shares_ptx_with_parts, head.name.name) || !head.contents) return;
  if (head.facts->is_own_version && head.facts->check != claim_check::unchecked) return;
  const version of_head = first_ptx_version(system.files.reader_of(*head.contents));
  if (!of_head.known()) return;
  for (const family_member& part : group.members) {
    if (part.file == &head || !part.file->contents) continue;
    reader& in = system.files.reader_of(*part.file->contents);
    const version of_part = first_ptx_version(in);
    // A part may also have code from other toolkits, so its first PTX does not settle it.
    if (!of_part.known() || of_part == of_head || has_ptx_version(in, of_head)) continue;
    head.facts->doubt();
    group.problems.push_back(problem_with(head, problem_kind::part_built_apart)
                                 .with_found(of_head)
                                 .with_other_file(part.file->path)
                                 .with_expected(of_part));
  }
}

/// cuDNN 9 asks the system loader for libcudnn_ops.so.9.10.2, then for .so.9.10, and only then for
/// the .so.9 that is preloaded. Returns the file that it would get by the first two; null if none.
inline const library_file* part_opened_by_version(snapshot& system, const library_file& head,
                                                  const library_file& part,
                                                  const version& release) {
  for (const version& suffix : {release, version{release[0], release[1]}}) {
    const string name = catalog::file_name(part.name.base, suffix.str());
    if (const library_file* file = loader_model::find(system, {name, head})) return file;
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
  for (const family_member& member : group.members) check_member_cuda(system, group, member);
  if (group.members.size() > 1) {
    for (const family_member& member : group.members) facts_of(system, *member.file);
    check_rewritten_members(system, group);
    if (has_member_newer_than_package(group)) compare_with_conda_records(system, group);
    doubt_unchecked_claims(group);
    check_member_versions(group);
    check_members_are_from_package(system, group);
    if (group.problems.empty()) check_built_together(system, group);
  }
  if (maybe_problem error = check_parts_opened_by_version(system, group)) {
    group.problems.push_back(*error);
  }
}

CULOAD_END_DETAIL
