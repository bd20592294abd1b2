// What NVIDIA's wheels say of the libraries in them.
#pragma once

#include <cuload/detail/files/snapshot.hpp>

#include "dist_info.hpp"
#include "file_evidence.hpp"

CULOAD_BEGIN_DETAIL

/// What the names of a library's wheels start with, whatever their CUDA.
inline string wheel_prefix(const catalog::entry& library) {
  const string older = catalog::package_for(library, 12);
  string_view newer = library.package;
  // A variant has a word before the CUDA major, as nvidia-cudnn-jit-cu13 does.
  if (ends_with(newer, "-cu")) newer = newer.substr(0, newer.rfind('-') + 1);
  const auto difference = std::mismatch(newer.begin(), newer.end(), older.begin(), older.end());
  return normalised(newer.substr(0, static_cast<std::size_t>(difference.first - newer.begin())));
}

/// A quick test for a search through many directories, most of which have none of NVIDIA's wheels.
inline bool may_have_wheel_of(const listing& entries, const catalog::entry& library) {
  for (const string_view package : {library.package, library.old_package}) {
    if (package.empty() || entries.lacks_initial_of(package)) continue;
    if (entries.has_name_starting_with(text_before(package, '-'))) return true;
  }
  return false;
}

/// The wheels in `site` that should contain `library`, going by their names.
inline vector<distribution> wheels_of(directory_cache& directories, const string& site,
                                      const catalog::entry& library) {
  if (library.package.empty()) return {};
  vector<distribution> wheels;
  for (distribution& wheel : distributions(directories, site, wheel_prefix(library))) {
    if (catalog::cuda_of_package(library, wheel.name) != 0) wheels.push_back(wheel);
  }
  return wheels;
}

/// The site-packages directory that `path` would be in, going by the layouts; empty if none fits.
inline string site_packages_by_layout(string_view path, const catalog::entry& library) {
  constexpr int deepest_layout = 4;
  string_view above_own_directory;
  string_view directory = os::parent(path);
  for (int depth = 0; depth < deepest_layout; ++depth) {
    const string_view name = os::file_name(directory);
    directory = os::parent(directory);
    if (name == "nvidia") return directory;
    if (name == library.wheel) above_own_directory = directory;
  }
  return above_own_directory;
}

/// A wheel that says it installed a file.
struct wheel_claim {
  distribution wheel;
  std::uint64_t size;  // 0 if it recorded none
  size_match match = size_match::not_compared;
};

inline vector<wheel_claim> claims_on(directory_cache& directories, const string& path,
                                     const library_name& library) {
  const string site = site_packages_by_layout(path, *library.entry);
  if (site.empty()) return {};
  vector<wheel_claim> claims;
  for (const distribution& wheel : wheels_of(directories, site, *library.entry)) {
    const string& record = record_of(directories, wheel);
    optional<std::uint64_t> size;
    for (const recorded_file& line : recorded_files(record, os::file_name(path))) {
      if (os::same_name(os::join(site, line.path), path)) size = line.size;
    }
    // Bazel and some images drop RECORD. Then the wheel's name has to be of the file's CUDA.
    const int cuda = catalog::cuda_of_package(*library.entry, wheel.name);
    if (record.empty() && catalog::cuda_of(library).has_major(cuda)) size = 0;
    if (size) claims.push_back({wheel, *size});
  }
  return claims;
}

/// A wheel without a "-cuNN" suffix is for CUDA 13 or later.
inline cuda_range cuda_of_wheel(const catalog::entry& library, const distribution& wheel) {
  if (library.serves_any_cuda) return {};
  const int cuda = catalog::cuda_of_package(library, wheel.name);
  if (contains(wheel.name, cat({"-cu", cuda}))) return cuda_range::of_major(cuda);
  return {cuda_range::of_major(cuda).first, cuda_range::open_end};
}

/// Installers write RECORD last.
inline bool is_newer_than_record(const directory_cache& directories, const distribution& wheel,
                                 const library_file& file) {
  const std::uint64_t recorded_at = directories.time_of_text(os::join(wheel.directory, "RECORD"));
  return file.contents && file.contents->id.modified > recorded_at;
}

inline string_view recorded_digest(string_view record, string_view file_name) {
  return text_before(after(record, cat({"/", file_name, ",sha256="})), ',');
}

/// What the wheels around `path` say of `file`, if any claims it. Of several, the one that recorded
/// its size wrote it last.
inline optional<release_facts> facts_from_wheels(snapshot& system, const string& path,
                                                 const library_file& file) {
  vector<wheel_claim> claims = claims_on(system.directories, path, file.name);
  if (claims.empty()) return std::nullopt;
  const wheel_claim* owner = &claims.front();
  for (wheel_claim& claim : claims) {
    claim.match = compare_size(system.files, file, claim.size);
    if (claim.match < owner->match) owner = &claim;
  }

  release_facts facts;
  facts.origin.manager = package_manager::pip;
  facts.origin.name = owner->wheel.name;
  facts.origin.release = owner->wheel.release;
  facts.origin.size = owner->match;
  facts.origin.file_is_newer = is_newer_than_record(system.directories, owner->wheel, file);
  if (owner->match == size_match::equal) {
    const string& record = record_of(system.directories, owner->wheel);
    facts.origin.sha256 = recorded_digest(record, os::file_name(path));
  }
  std::size_t possible_owners = 0;
  strings rivals;
  for (const wheel_claim& claim : claims) {
    if (claim.wheel.name != owner->wheel.name) rivals.push_back(claim.wheel.name);
    if (!is_unlike_record(claim.match)) ++possible_owners;
  }
  facts.origin.rivals = rivals;
  if (possible_owners <= 1) facts.version = leading_version(owner->wheel.release);
  if (possible_owners == 1) facts.cuda = cuda_of_wheel(*file.name.entry, owner->wheel);
  return facts;
}

/// The paths of `library` that its wheels in `site` list.
inline strings recorded_paths(directory_cache& directories, const string& site,
                              const library_name& library) {
  strings paths;
  for (const distribution& wheel : wheels_of(directories, site, *library.entry)) {
    for (const recorded_file& line : recorded_files(directories, wheel, library.base)) {
      if (catalog::suffix_of(os::file_name(line.path), library.base)) {
        paths.push_back(os::join(site, line.path));
      }
    }
  }
  return paths;
}

CULOAD_END_DETAIL
