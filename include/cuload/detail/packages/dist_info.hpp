// The metadata of installed wheels: NAME-VERSION.dist-info, with its RECORD and METADATA.
#pragma once

#include "site_packages.hpp"

CULOAD_BEGIN_DETAIL

struct distribution {
  std::string directory;
  std::string name;  // as pip takes it
  std::string release;
};

/// Those in `site` whose directory's name starts with `prefix`.
inline std::vector<distribution> distributions(directory_cache& directories,
                                               const std::string& site, string_view prefix) {
  constexpr string_view suffix = ".dist-info";
  std::vector<distribution> found;
  for (const string_view entry : directories.list(site).starting_with(prefix)) {
    if (!ends_with(entry, suffix)) continue;
    const string_view name_and_release = entry.substr(0, entry.size() - suffix.size());
    const string_view name = name_and_release.substr(0, name_and_release.find('-'));
    const string_view release = after(name_and_release, "-");
    found.push_back({os::join(site, entry), replaced(name, "_", "-"), std::string(release)});
  }
  return found;
}

/// The text of its RECORD; empty if it has none.
inline const std::string& record_of(directory_cache& directories, const distribution& wheel) {
  return directories.text(os::join(wheel.directory, "RECORD"));
}

struct recorded_file {
  string_view path;    // from the site-packages directory
  std::uint64_t size;  // 0 where none is given
};

/// The lines of a RECORD, "path,hash,size", that contain `part`.
inline std::vector<recorded_file> recorded_files(string_view record, string_view part) {
  std::vector<recorded_file> found;
  for (const string_view line : lines(record)) {
    const std::size_t before_size = line.rfind(',');
    if (before_size == npos || before_size == 0 || !contains(line, part)) continue;
    const std::size_t before_hash = line.rfind(',', before_size - 1);
    const string_view path = trim(line.substr(0, before_hash), "\"");
    found.push_back({path, leading_number(line.substr(before_size + 1))});
  }
  return found;
}

/// The wheel whose RECORD lists `path`, if there is one.
inline std::optional<distribution> owner_of(directory_cache& directories, const std::string& path) {
  const std::string site = site_packages_above(directories, path);
  if (site.empty()) return std::nullopt;
  const string_view below_site = string_view(path).substr(site.size());
  const std::string relative = replaced(trim(below_site, os::separators), "\\", "/");
  // Most wheels are named as their directory is, which saves reading every RECORD.
  const std::string likely_prefix = relative.substr(0, 3);
  for (const string_view prefix : {string_view(likely_prefix), string_view()}) {
    for (const distribution& wheel : distributions(directories, site, prefix)) {
      if (contains(record_of(directories, wheel), relative + ',')) return wheel;
    }
  }
  return std::nullopt;
}

/// Its Requires-Dist lines, such as "nvidia-cublas-cu12>=12.1".
inline std::vector<string_view> requirements_of(directory_cache& directories,
                                                const distribution& wheel) {
  std::vector<string_view> requirements;
  for (const string_view line : lines(directories.text(os::join(wheel.directory, "METADATA")))) {
    if (starts_with(line, "Requires-Dist:")) requirements.push_back(trim(after(line, ":")));
  }
  return requirements;
}

CULOAD_END_DETAIL
