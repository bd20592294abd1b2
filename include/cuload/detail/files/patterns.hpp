// Matches the catalog's layouts against the file system. In a pattern, '*' is any text, '#' is a
// version, and '@' is this processor. Of several matches, the newest comes first.
#pragma once

#include <cuload/detail/catalog/directory_names.hpp>

#include "directory_cache.hpp"

CULOAD_BEGIN_DETAIL

/// The names that match one part of a pattern, the newest first.
inline vector<string_view> names_matching(const listing& entries, string_view pattern) {
  vector<string_view> matches;
  for (const string_view name : entries) {
    if (catalog::match_name(pattern, name)) matches.push_back(name);
  }
  sort_newest_first(matches);
  return matches;
}

inline void expand_pattern(directory_cache& directories, const string& root, string_view pattern,
                           strings& matches);

/// As expand_pattern, where `entries` are those of `root` that the first part may match.
inline void expand_among(directory_cache& directories, const string& root, const listing& entries,
                         string_view pattern, strings& matches) {
  string_view part = text_before(pattern, '/');
  if (contains(part, "@")) part = replaced(part, "@", os::cpu.name);
  const string_view rest = after(pattern, "/");
  if (part.find_first_of(catalog::wildcards) == npos) {
    if (entries.may_have(part)) expand_pattern(directories, os::join(root, part), rest, matches);
    return;
  }
  for (const string_view name : names_matching(entries, part)) {
    expand_pattern(directories, os::join(root, name), rest, matches);
  }
}

/// Appends the directories below `root` that match `pattern`.
inline void expand_pattern(directory_cache& directories, const string& root, string_view pattern,
                           strings& matches) {
  if (pattern.empty() || pattern == ".") {
    add_once(matches, root);
  } else {
    expand_among(directories, root, directories.list(root), pattern, matches);
  }
}

/// The directories below `root` that match any of `patterns`, which have spaces between them.
inline strings expand_patterns(directory_cache& directories, const string& root,
                               string_view patterns) {
  const listing& entries = directories.list(root);
  if (entries.names.empty() && !entries.is_unlistable()) return {};
  strings matches;
  for (const string_view pattern : split(patterns, " ")) {
    if (pattern == ".") {
      add_once(matches, root);
    } else {
      expand_among(directories, root, entries, pattern, matches);
    }
  }
  return matches;
}

CULOAD_END_DETAIL
