// What can be known of Python's directories without running Python.
#pragma once

#include <cuload/detail/files/directory_cache.hpp>

CULOAD_BEGIN_DETAIL

/// The site-packages or dist-packages directory that `path` is in; empty if there is none.
inline std::string named_site_packages_above(string_view path) {
  for (string_view directory = os::parent(path); os::parent(directory) != directory;
       directory = os::parent(directory)) {
    const string_view name = os::file_name(directory);
    if (name == "site-packages" || name == "dist-packages") return std::string(directory);
  }
  return {};
}

/// The same, whatever its name. `pip install --target` allows any, so a few directories upward are
/// checked for wheels.
inline std::string site_packages_above(directory_cache& directories, string_view path) {
  constexpr int deepest_package = 4;
  std::string named = named_site_packages_above(path);
  if (!named.empty()) return named;
  string_view directory = os::parent(path);
  for (int depth = 0; depth < deepest_package && os::parent(directory) != directory; ++depth) {
    const listing& entries = directories.list(std::string(directory));
    if (entries.has("nvidia") || entries.has_name_ending_with(".dist-info")) {
      return std::string(directory);
    }
    directory = os::parent(directory);
  }
  return {};
}

/// The directories in the text of a `.pth` file. Its lines of code are skipped, never run.
inline std::vector<string_view> pth_lines(string_view text) {
  std::vector<string_view> paths;
  for (const string_view line : lines(text)) {
    const string_view path = trim(line);
    const bool is_code = starts_with(line, "import ") || starts_with(line, "import\t");
    if (!path.empty() && path[0] != '#' && !is_code) paths.push_back(path);
  }
  return paths;
}

/// The directories that the `.pth` files in `site` add, in Python's order.
inline strings pth_directories(directory_cache& directories, const std::string& site) {
  const listing& entries = directories.list(site);
  if (!entries.has_name_ending_with(".pth")) return {};
  std::vector<string_view> names = entries.starting_with("");
  std::reverse(names.begin(), names.end());
  strings added;
  for (const string_view name : names) {
    if (!ends_with(name, ".pth")) continue;
    for (const string_view path : pth_lines(directories.text(os::join(site, name)))) {
      added.push_back(os::is_absolute(path) ? std::string(path) : os::join(site, path));
    }
  }
  return added;
}

CULOAD_END_DETAIL
