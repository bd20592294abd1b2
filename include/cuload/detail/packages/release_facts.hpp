// A file's version and origin, read without running it. The evidence, best first: what the loaded
// library reported, the file's own name, its package, and the headers beside it.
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

inline version version_from_name(snapshot& system, const library_file& file) {
  constexpr int oldest_driver_branch = 100;
  if (file.contents) system.files.reader_of(*file.contents);
  const version stated = naming::version_of(file);
  // WSL's driver is libcuda.so.1.1, and the file version of Windows' NVML is 8.17.
  if (file.name.entry->is_driver && stated[0] < oldest_driver_branch) return {};
  return if_plausible(file.name, stated);
}

inline release_facts facts_from_packages(directory_cache& directories, const library_file& file) {
  // A link to a single file says nothing of its target's release, so the target comes first.
  std::optional<release_facts> facts =
      facts_from_wheels(directories, file.is_link ? file.real_path() : file.path, file);
  if (!facts)
    facts = facts_from_wheels(directories, file.is_link ? file.path : file.real_path(), file);
  if (!facts) facts = facts_from_conda(directories, file);
  return facts.value_or(release_facts{});
}

inline release_facts read_release_facts(snapshot& system, const library_file& file) {
  const version from_name = version_from_name(system, file);
  const bool is_on_disk = file.contents || file.error;
  if (!file.name.listed() || file.name.entry->is_driver || !is_on_disk) {
    release_facts facts;
    facts.version = from_name;
    return facts;
  }
  release_facts facts = facts_from_packages(system.directories, file);
  facts.version = from_name.known() ? from_name : if_plausible(file.name, facts.version);
  facts.is_own_version = facts.version.known();
  // Where a wheel's file has changed, the wheel's headers do not describe it either.
  if (!facts.version.known() && facts.origin.manager != package_manager::pip) {
    facts.version = if_plausible(file.name, version_from_headers(system.directories, file));
  }
  return facts;
}

inline const release_facts& facts_of(snapshot& system, library_file& file) {
  if (file.facts) return *file.facts;
  file.facts = read_release_facts(system, file);
  for (const library_info& loaded : system.process.confirmed) {
    if (loaded.path == file.path && loaded.version.known()) file.facts->version = loaded.version;
  }
  return *file.facts;
}

CULOAD_END_DETAIL
