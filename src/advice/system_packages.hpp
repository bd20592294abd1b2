// The packages of the system's own manager, dpkg or rpm, that contain NVIDIA's libraries.
#pragma once

#include <cuload/detail/files/library_file.hpp>
#include <cuload/detail/files/patterns.hpp>

CULOAD_BEGIN_DETAIL

/// It has a file NAME.list or NAME:ARCHITECTURE.list for each package, with the package's paths.
inline constexpr string_view dpkg_lists = "/var/lib/dpkg/info";

/// The Debian package that owns a library; empty if none does.
inline string dpkg_owner_of(directory_cache& directories, const library_file& file) {
  const listing& lists = directories.list(dpkg_lists);
  const string line = file.real_path() + '\n';
  const string link_line = file.path + '\n';
  for (const string_view prefix : {"libcu", "libn", "cuda", "nvidia"}) {
    for (const string_view name : lists.starting_with(prefix)) {
      if (!ends_with(name, ".list")) continue;
      const string& paths = directories.text(os::join(dpkg_lists, name));
      if (!contains(paths, line) && !contains(paths, link_line)) continue;
      return text_before(name.substr(0, name.rfind('.')), ':');
    }
  }
  return {};
}

/// rpm's database is not read, so this goes by where NVIDIA's packages put their files.
inline bool may_be_from_rpm(const library_file& file) {
  const string& path = file.real_path();
  const bool is_in_packaged_directory = starts_with(path, "/usr/lib64/lib");
  return is_in_packaged_directory && os::identify("/usr/bin/dnf").has_value();
}

/// The "-12-9" of the newest toolkit of that major from NVIDIA's Debian packages; or empty.
inline string dpkg_toolkit_suffix(directory_cache& directories, int cuda) {
  constexpr string_view runtime = "cuda-cudart";
  const listing& lists = directories.list(dpkg_lists);
  for (const string_view name : lists.starting_with(cat({runtime, "-", cuda, "-"}))) {
    return leading(name.substr(runtime.size()), "-0123456789");
  }
  return {};
}

CULOAD_END_DETAIL
