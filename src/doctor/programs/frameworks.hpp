// From a package's name to its row of the catalog, and from that row's patterns to files.
#pragma once

#include <cuload/detail/search/wheel_records.hpp>

#include "program.hpp"

CULOAD_BEGIN_DETAIL

inline bool matches_any(string_view patterns, string_view name) {
  const vector<string_view> each = split(patterns, " ");
  return any_of(
      each, [&](string_view pattern) { return catalog::match_name(pattern, name).has_value(); });
}

/// The framework that a wheel or a conda package belongs to; null if there is none.
inline const catalog::framework_row* framework_of(string_view package) {
  for (const catalog::framework_row& row : catalog::frameworks) {
    if (matches_any(row.packages, canonical_name(package))) return &row;
  }
  return nullptr;
}

/// For each pattern, the newest file that matches it: in `site`, or else in the first other site.
inline vector<library_file*> framework_files(search_context& search, const string& site,
                                             string_view patterns) {
  strings sites = {site};
  for (const location* where : locations_with_wheels(search)) add_once(sites, where->path);
  vector<library_file*> files;
  for (const string_view pattern : split(patterns, " ")) {
    for (const string& root : sites) {
      const strings paths = expand_patterns(search.directories, root, pattern);
      if (paths.empty()) continue;
      files.push_back(&search.files.open(paths.front()));
      break;
    }
  }
  return files;
}

CULOAD_END_DETAIL
