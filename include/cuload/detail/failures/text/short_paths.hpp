// Writes a long directory out only once in a message.
#pragma once

#include <cuload/detail/os/path.hpp>

CULOAD_BEGIN_DETAIL

/// The text from the start of each absolute path to the end of its line, or to the next path. A
/// path may contain spaces, so its end is not known.
inline vector<string_view> paths_in(string_view text) {
  vector<string_view> paths;
  for (string_view line : split(text, "\n")) {
    const std::size_t first_of_line = paths.size();
    for (std::size_t at = 1; at < line.size(); ++at) {
      const string_view rest = line.substr(at);
      if ((line[at - 1] != ' ' && line[at - 1] != '(') || !os::is_absolute(rest)) continue;
      if (paths.size() > first_of_line) paths.back().remove_suffix(rest.size());
      paths.push_back(rest);
    }
  }
  return paths;
}

/// Where the last directory that both start with ends.
inline std::size_t shared_directory(string_view a, string_view b) {
  std::size_t end = 0;
  for (std::size_t at = 0; at < a.size() && at < b.size() && a[at] == b[at]; ++at) {
    if (os::is_separator(a[at])) end = at;
  }
  return end;
}

/// How much of the start of `path` may be left out. That is what an earlier path has too, less as
/// many names as tell the directory from every other.
inline std::size_t repeated_start(const vector<string_view>& paths, const string_view& path) {
  constexpr std::size_t long_directory = 48;
  constexpr std::size_t shortest_omission = 8;
  std::size_t end = 0;
  for (const string_view* earlier = paths.begin(); earlier != &path; ++earlier)
    end = (std::max)(end, shared_directory(*earlier, path));
  if (end <= long_directory) return 0;
  const string_view directory = path.substr(0, end + 1);
  for (std::size_t cut = end; cut > shortest_omission; --cut) {
    if (!os::is_separator(path[cut])) continue;
    const bool is_ambiguous = any_of(paths, [&](string_view other) {
      if (starts_with(other, directory)) return false;
      if (cut == end) return os::last_separator(other) > long_directory;
      return contains(other, directory.substr(cut));
    });
    if (!is_ambiguous) return cut;
  }
  return 0;
}

/// The second of two files in one site-packages becomes ".../nvidia/cublas/lib/libcublas.so.12".
inline string with_short_paths(string_view text) {
  const vector<string_view> paths = paths_in(text);
  string_builder shortened;
  std::size_t done = 0;
  for (const string_view& path : paths) {
    const std::size_t repeated = repeated_start(paths, path);
    if (repeated == 0) continue;
    const auto start = static_cast<std::size_t>(path.data() - text.data());
    shortened.append({text.substr(done, start - done), "..."});
    done = start + repeated;
  }
  shortened += text.substr(done);
  return shortened.finish();
}

CULOAD_END_DETAIL
