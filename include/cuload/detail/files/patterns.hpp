// Matches the catalog's layouts against the file system. In a pattern, '*' is any name, '#' is a
// version (the newest comes first), and '@' is this processor.
#pragma once

#include "directory_cache.hpp"

CULOAD_BEGIN_DETAIL

/// Appends the directories below `root` that match `pattern`.
inline void expand_pattern(directory_cache& directories, const std::string& root,
                           string_view pattern, strings& matches) {
  if (pattern.empty() || pattern == ".") {
    add_once(matches, root);
    return;
  }
  const string_view component = pattern.substr(0, pattern.find('/'));
  const string_view rest = after(pattern, "/");
  const listing& entries = directories.list(root);
  const std::size_t wildcard = component.find_first_of("*#");
  if (wildcard == npos) {
    const std::string name = replaced(component, "@", os::cpu.name);
    if (entries.may_have(name)) expand_pattern(directories, os::join(root, name), rest, matches);
    return;
  }
  for (const string_view name : entries.starting_with(component.substr(0, wildcard))) {
    const bool is_version = name.size() > wildcard && only(name.substr(wildcard), dotted);
    if (component[wildcard] == '*' || is_version) {
      expand_pattern(directories, os::join(root, name), rest, matches);
    }
  }
}

/// The directories below `root` that match any of `patterns`, which have spaces between them.
inline strings expand_patterns(directory_cache& directories, const std::string& root,
                               string_view patterns) {
  const listing& entries = directories.list(root);
  if (entries.names.empty() && !entries.is_unlistable()) return {};
  strings matches;
  for (const string_view pattern : split(patterns, " ")) {
    expand_pattern(directories, root, pattern, matches);
  }
  return matches;
}

CULOAD_END_DETAIL
