// The wheel that a framework's file belongs to, and what its metadata says.
#pragma once

#include <cuload/detail/packages/dist_info.hpp>

#include "requirement.hpp"

CULOAD_BEGIN_DETAIL

/// The wheel whose RECORD lists `path`, if there is one.
inline optional<distribution> owner_of(directory_cache& directories, const string& path) {
  const string site = site_packages_above(directories, path);
  if (site.empty()) return std::nullopt;
  const string_view relative = trim(string_view(path).substr(site.size()), os::separators);
  // Most wheels are named as their directory is, which saves reading every RECORD.
  const string_view package = trim(relative.substr(0, os::first_separator(relative)), "_");
  for (const string_view prefix : {package, package.substr(0, 3), string_view()}) {
    for (const distribution& wheel : distributions(directories, site, prefix)) {
      if (has_recorded(directories, wheel, path)) return wheel;
    }
  }
  return std::nullopt;
}

/// The text of its METADATA; empty if it has none.
inline const string& metadata_of(directory_cache& directories, const distribution& wheel) {
  return directories.text(os::join(wheel.directory, "METADATA"));
}

/// The requirements in its METADATA.
inline vector<requirement> requirements_of(directory_cache& directories,
                                           const distribution& wheel) {
  return requirements_in(directories.text_once(os::join(wheel.directory, "METADATA")));
}

/// What is known of how `wheel` was installed. The extras that were requested are not.
inline marker_environment environment_of(const distribution& wheel) {
  return {python_version_of_site(wheel.site()), std::nullopt};
}

/// Whether a wheel is built for Python's ABI, as torch is. The other kind, such as librmm's
/// "py3-none-manylinux_2_28_x86_64", has no extension module.
inline bool has_extension_modules(directory_cache& directories, const distribution& wheel) {
  const strings tags = header_values(directories.text(os::join(wheel.directory, "WHEEL")), "Tag");
  return any_of(tags, [](const string& tag) { return !contains(tag, "-none-"); });
}

CULOAD_END_DETAIL
