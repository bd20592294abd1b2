// The metadata of installed wheels: NAME-VERSION.dist-info, with its RECORD and METADATA.
#pragma once

#include "record.hpp"
#include "requirement.hpp"
#include "site_packages.hpp"

CULOAD_BEGIN_DETAIL

inline constexpr string_view dist_info_suffix = ".dist-info";

struct distribution {
  std::string directory;
  std::string name;  // as pip takes it
  std::string release;

  [[nodiscard]] std::string site() const { return std::string(os::parent(directory)); }
};

/// `entry` is a name in `site` that ends with ".dist-info".
inline distribution distribution_at(const std::string& site, string_view entry) {
  const string_view name_and_release = entry.substr(0, entry.size() - dist_info_suffix.size());
  const string_view name = text_before(name_and_release, '-');
  const string_view release = after(name_and_release, "-");
  return {os::join(site, entry), replaced(name, "_", "-"), std::string(release)};
}

/// Those in `site` whose directory's name starts with `prefix`.
inline std::vector<distribution> distributions(directory_cache& directories,
                                               const std::string& site, string_view prefix) {
  std::vector<distribution> found;
  for (const string_view entry : directories.list(site).starting_with(prefix)) {
    if (ends_with(entry, dist_info_suffix)) found.push_back(distribution_at(site, entry));
  }
  return found;
}

/// The text of its RECORD; empty if it has none.
inline const std::string& record_of(directory_cache& directories, const distribution& wheel) {
  return directories.text(os::join(wheel.directory, "RECORD"));
}

/// The rows of its RECORD whose path contains `part`. The text is not kept.
inline std::vector<recorded_file> recorded_files(directory_cache& directories,
                                                 const distribution& wheel, string_view part) {
  const std::string path = os::join(wheel.directory, "RECORD");
  if (const std::string* text = directories.kept_text(path)) return recorded_files(*text, part);
  os::file source;
  if (!directories.open(source, path)) return {};
  return recorded_files(source, part);
}

/// Whether the RECORD of `wheel` lists the file at `path`.
inline bool has_recorded(directory_cache& directories, const distribution& wheel,
                         string_view path) {
  const std::vector<recorded_file> rows = recorded_files(directories, wheel, os::file_name(path));
  return std::any_of(rows.begin(), rows.end(), [&](const recorded_file& row) {
    return os::same_name(python_join(wheel.site(), row.path), path);
  });
}

/// The wheel whose RECORD lists `path`, if there is one.
inline std::optional<distribution> owner_of(directory_cache& directories, const std::string& path) {
  const std::string site = site_packages_above(directories, path);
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
inline const std::string& metadata_of(directory_cache& directories, const distribution& wheel) {
  return directories.text(os::join(wheel.directory, "METADATA"));
}

/// The requirements in its METADATA.
inline std::vector<requirement> requirements_of(directory_cache& directories,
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
  return std::any_of(tags.begin(), tags.end(),
                     [](const std::string& tag) { return !contains(tag, "-none-"); });
}

CULOAD_END_DETAIL
