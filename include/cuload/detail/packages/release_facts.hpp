// A file's version and origin, read without running it. The evidence, best first: what the loaded
// library reported, the file's contents, its name, its package, and the headers beside it.
#pragma once

#include <cuload/detail/files/snapshot.hpp>

#include "header_version.hpp"
#include "nvidia_wheels.hpp"

CULOAD_BEGIN_DETAIL

/// `stated`, unless the SONAME gives another major.
inline version if_plausible(const library_name& library, const version& stated) {
  const version from_soname = catalog::version_in_soname(library);
  return !from_soname.known() || stated[0] == from_soname[0] ? stated : version{};
}

/// Whether two versions differ in a part that both have.
inline bool are_different(const version& a, const version& b) {
  for (std::size_t i = 0; i < 3; ++i) {
    if (a[i] >= 0 && b[i] >= 0 && a[i] != b[i]) return true;
  }
  return false;
}

/// For a file that no package is asked about: the driver's, one that is not in the catalog, or one
/// that is no longer on the disk.
inline release_facts facts_from_file_alone(snapshot& system, const library_file& file) {
  constexpr int oldest_driver_branch = 100;
  version stated = version_from_contents(system.files, file);
  if (!stated.known()) stated = naming::version_of(file);
  // WSL's driver is libcuda.so.1.1, and the file version of Windows' NVML is 8.17.
  if (file.name.entry->is_driver && stated[0] < oldest_driver_branch) return {};
  release_facts facts;
  facts.version = if_plausible(file.name, stated);
  return facts;
}

inline release_facts facts_from_packages(snapshot& system, const library_file& file) {
  // A link to a single file says nothing of its target's release, so the target comes first.
  optional<release_facts> facts =
      facts_from_wheels(system, file.is_link ? file.real_path() : file.path, file);
  if (!facts) facts = facts_from_wheels(system, file.is_link ? file.path : file.real_path(), file);
  if (!facts) facts = facts_from_conda(system.directories, file);
  return facts.value_or(release_facts{});
}

/// Whether nothing suggests that the file is not the one that its package installed. Two releases
/// often have one size, since segments are padded to whole pages, so the time counts too.
inline bool is_untouched(const package_origin& origin) {
  return origin.size == size_match::equal && !origin.file_is_newer && origin.rivals.empty();
}

/// Decides between the version that is claimed for a file and the one in its contents.
inline void weigh_claim(release_facts& facts, const version& in_contents) {
  const size_match size = facts.origin.size;
  if (are_different(facts.claimed, in_contents)) {
    facts.check = claim_check::contradicted;
    facts.version = in_contents;
    facts.cuda = {};
  } else if (in_contents.known()) {
    facts.check = claim_check::confirmed;
    // The contents may lack the patch number, which another file's record cannot supply.
    const bool claim_says_more = in_contents[2] < 0 && facts.claimed[2] >= 0;
    if (!claim_says_more || is_unlike_record(size)) facts.version = in_contents;
  } else if (facts.claimed.known() && is_unlike_record(size)) {
    facts.doubt();
  } else if (facts.claimed.known() && is_recorded_file(size)) {
    facts.check = claim_check::confirmed;
  }
}

inline void compare_digest(snapshot& system, const library_file& file, release_facts& facts) {
  const string recorded = std::exchange(facts.origin.sha256, {});
  if (!digest_differs(system.files, file, recorded)) return;
  facts.has_other_digest = true;
  facts.doubt();
}

/// For a file that has the recorded size but was written later, and has no version to read.
inline void check_digest(snapshot& system, const library_file& file, release_facts& facts) {
  if (facts.origin.file_is_newer) compare_digest(system, file, facts);
}

inline release_facts read_release_facts(snapshot& system, const library_file& file) {
  // A copied environment has new times throughout, so only a small file is hashed for its time.
  constexpr std::uint64_t largest_hashed = 1U << 20U;
  const bool is_on_disk = file.contents || file.error;
  if (!file.name.listed() || file.name.entry->is_driver || !is_on_disk) {
    return facts_from_file_alone(system, file);
  }
  release_facts facts = facts_from_packages(system, file);
  facts.version = if_plausible(file.name, facts.version);
  const version from_name = if_plausible(file.name, naming::version_of(file));
  // Other libraries number their files and their packages differently, as CUPTI and NVVM do.
  const bool has_one_numbering = file.name.entry->has_version;
  const bool package_vouches =
      has_one_numbering && facts.version.known() && is_recorded_file(facts.origin.size);
  if (from_name.known() && !package_vouches) facts.version = from_name;
  facts.claimed = facts.version;

  version in_contents;
  if (file_evidence::is_always_read || !is_untouched(facts.origin)) {
    in_contents = if_plausible(file.name, version_from_contents(system.files, file));
  }
  if (in_contents.known() && !has_one_numbering) facts.claimed = {};
  weigh_claim(facts, in_contents);
  if (in_contents.known()) facts.origin.sha256.clear();
  if (file.contents && file.contents->id.size <= largest_hashed) check_digest(system, file, facts);
  facts.is_own_version = facts.version.known();
  // Where a wheel's file has changed, the wheel's headers do not describe it either.
  if (!facts.version.known() && facts.origin.manager != package_manager::pip) {
    facts.version = if_plausible(file.name, version_from_headers(system.directories, file));
    facts.claimed = facts.version;
  }
  return facts;
}

/// The warning for a file that is not, or may not be, the release that is claimed for it.
inline maybe_problem claim_warning(const library_file& file, const release_facts& facts) {
  if (file.name.entry->named_by_minor) return {};  // its SONAME says all that matters
  if (facts.check == claim_check::contradicted) {
    return problem_with(file, problem_kind::contents_unlike_metadata)
        .with_found(facts.version)
        .with_expected(facts.claimed);
  }
  if (facts.check == claim_check::doubted && facts.claimed.known()) {
    return problem_with(file, problem_kind::version_unconfirmed).with_expected(facts.claimed);
  }
  return {};
}

inline const release_facts& facts_of(snapshot& system, library_file& file) {
  if (file.facts) return *file.facts;
  file.facts = read_release_facts(system, file);
  for (const found_library& loaded : system.process.confirmed) {
    if (loaded.path == file.path && loaded.version.known()) file.facts->version = loaded.version;
  }
  return *file.facts;
}

/// Neighbouring patch releases may have one size, and a copy may keep its time. So where the patch
/// level matters, a wheel's word is checked against the contents, or else, if `may_hash`, against
/// the digest. Returns false if that differs: the file is then of some unknown release.
inline bool confirm_patch_level(snapshot& system, library_file& file, bool may_hash) {
  facts_of(system, file);
  release_facts& facts = *file.facts;
  if (!facts.origin.sha256.empty()) {
    const version in_contents = if_plausible(file.name, version_from_contents(system.files, file));
    if (in_contents[2] >= 0 && file.name.entry->has_version) {
      weigh_claim(facts, in_contents);
      facts.origin.sha256.clear();
    } else if (may_hash) {
      compare_digest(system, file, facts);
    }
  }
  return !facts.has_other_digest;
}

CULOAD_END_DETAIL
