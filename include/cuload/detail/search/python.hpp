// What can be known of Python's folders without running Python.
#pragma once

#include <cuload/detail/files/folders.hpp>

CULOAD_BEGIN_DETAIL

/// The folder of wheels that `path` lies in; empty if there is none. `pip install --target` gives
/// it any name, so where none is the usual one, a few folders upward are asked what they hold.
inline std::string site_packages_above(folder_cache& folders, string_view path, bool by_contents) {
  for (string_view at = os::parent(path); os::parent(at) != at; at = os::parent(at)) {
    if (has_word("site-packages dist-packages", os::file_name(at))) return std::string(at);
  }
  string_view at = os::parent(path);
  for (int depth = 0; by_contents && depth < 4 && os::parent(at) != at; ++depth) {
    const listing& here = folders.list(std::string(at));
    if (here.has("nvidia") || contains(here.names, {".dist-info\0", 11})) return std::string(at);
    at = os::parent(at);
  }
  return {};
}

/// The folders in the text of a `.pth` file. Its lines of code are skipped, never run.
inline std::vector<string_view> pth_lines(string_view text) {
  std::vector<string_view> folders;
  for (const string_view raw : lines(text)) {
    const string_view line = trim(raw);
    const bool code = starts_with(raw, "import ") || starts_with(raw, "import\t");
    if (!line.empty() && line[0] != '#' && !code) folders.push_back(line);
  }
  return folders;
}

/// The folders that the `.pth` files of a site-packages folder add, in Python's order.
inline strings pth_folders(folder_cache& folders, const std::string& site) {
  strings added;
  const listing& here = folders.list(site);
  if (!contains(here.names, {".pth\0", 5})) return added;
  const std::vector<string_view> names = here.starting("");
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (!ends_with(*name, ".pth")) continue;
    for (const string_view line : pth_lines(folders.text(os::join(site, *name)))) {
      added.push_back(os::is_absolute(line) ? std::string(line) : os::join(site, line));
    }
  }
  return added;
}

CULOAD_END_DETAIL
