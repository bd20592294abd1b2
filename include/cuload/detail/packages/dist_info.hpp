// The metadata of installed wheels: NAME-VERSION.dist-info, with its RECORD and METADATA.
#pragma once

#include "record.hpp"
#include "site_packages.hpp"

CULOAD_BEGIN_DETAIL

inline constexpr string_view dist_info_suffix = ".dist-info";

struct distribution {
  string directory;
  string name;  // as pip takes it
  string release;

  [[nodiscard]] string site() const { return os::parent(directory); }
};

/// `entry` is a name in `site` that ends with ".dist-info".
inline distribution distribution_at(const string& site, string_view entry) {
  const string_view name_and_release = entry.substr(0, entry.size() - dist_info_suffix.size());
  const string_view name = text_before(name_and_release, '-');
  const string_view release = after(name_and_release, "-");
  return {os::join(site, entry), replaced(name, "_", "-"), release};
}

/// Those in `site` whose directory's name starts with `prefix`.
inline vector<distribution> distributions(directory_cache& directories, const string& site,
                                          string_view prefix) {
  vector<distribution> found;
  for (const string_view entry : directories.list(site).starting_with(prefix)) {
    if (ends_with(entry, dist_info_suffix)) found.push_back(distribution_at(site, entry));
  }
  return found;
}

/// The text of its RECORD; empty if it has none.
inline const string& record_of(directory_cache& directories, const distribution& wheel) {
  return directories.text(os::join(wheel.directory, "RECORD"));
}

/// The rows of its RECORD whose path contains `part`. The text is not kept.
inline vector<recorded_file> recorded_files(directory_cache& directories, const distribution& wheel,
                                            string_view part) {
  const string path = os::join(wheel.directory, "RECORD");
  if (const string* text = directories.kept_text(path)) return recorded_files(*text, part);
  os::file source;
  if (!directories.open(source, path)) return {};
  return recorded_files(source, part);
}

/// Whether the RECORD of `wheel` lists the file at `path`.
inline bool has_recorded(directory_cache& directories, const distribution& wheel,
                         string_view path) {
  const arena_scope scratch;  // this may be asked of thousands
  const string record_path = os::join(wheel.directory, "RECORD");
  vector<recorded_file> rows;
  if (const string* text = directories.kept_text(record_path)) {
    rows = recorded_files(*text, os::file_name(path));
  } else if (os::file record; directories.open(record, record_path)) {
    if (has_sorted_row(record, after(path, wheel.site() + '/'))) return true;
    rows = recorded_files(record, os::file_name(path));
  }
  return any_of(rows, [&](const recorded_file& row) {
    return os::same_name(python_join(wheel.site(), row.path), path);
  });
}

CULOAD_END_DETAIL
