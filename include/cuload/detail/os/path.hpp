// Paths as strings. <filesystem> is slow to include, and on Windows it mangles UTF-8.
#pragma once

#include <cuload/detail/base/escape.hpp>

#include "types.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline constexpr string_view separators = windows ? "\\/" : "/";
inline constexpr string_view list_separator = windows ? ";" : ":";
inline constexpr string_view loader_path_variable = windows ? "PATH" : "LD_LIBRARY_PATH";
inline constexpr string_view loader_path_separators = windows ? ";" : ":;";

constexpr bool is_separator(char c) { return c == '/' || (windows && c == '\\'); }

// On POSIX these two search for one character, which is much faster than searching for a set.
constexpr std::size_t first_separator(string_view path) {
  return windows ? path.find_first_of(separators) : path.find('/');
}

constexpr std::size_t last_separator(string_view path) {
  return windows ? path.find_last_of(separators) : path.rfind('/');
}

constexpr bool is_absolute(string_view path) {
  if (!windows) return starts_with(path, "/");
  if (path.size() <= 2) return false;
  const bool has_drive = path[1] == ':' && is_separator(path[2]);
  const bool is_unc = is_separator(path[0]) && is_separator(path[1]);
  return has_drive || is_unc;
}

constexpr string_view file_name(string_view path) { return path.substr(last_separator(path) + 1); }

/// The directory that contains `path`. A root is its own parent.
constexpr string_view parent(string_view path) {
  const std::size_t last = last_separator(path);
  if (last == npos) return {};
  const bool parent_is_root = last == 0 || (windows && path[last - 1] == ':');
  return path.substr(0, parent_is_root ? last + 1 : last);
}

/// `directory` followed by each part of `relative`, with this system's separator.
inline string join(string_view directory, string_view relative) {
  string_builder path;
  path += directory;
  while (!relative.empty()) {
    const string_view part = relative.substr(0, first_separator(relative));
    relative.remove_prefix((std::min)(part.size() + 1, relative.size()));
    if (part.empty() || part == ".") continue;
    if (path.empty() || !is_separator(path.view().back())) path += separators[0];
    path += part;
  }
  return path.finish();
}

inline constexpr bool ignores_case = windows || this_platform == platform::windows;

/// The form in which file names compare equal.
inline string folded(const string& name) { return ignores_case ? lower(name) : name; }

/// Compares as the file system does: on Windows, without regard to case.
constexpr bool same_name(string_view a, string_view b) {
  return ignores_case ? equal_ignoring_case(a, b) : a == b;
}

}  // namespace os
CULOAD_END_DETAIL
