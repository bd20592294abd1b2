// A library's version, from the C headers that were installed beside it.
#pragma once

#include "conda.hpp"

CULOAD_BEGIN_DETAIL

/// How far into a header its version macros may lie.
inline constexpr std::size_t version_macros_end = 16U << 10U;

/// The number that `#define` gives a macro; -1 if there is none.
inline int macro_value(const vector<string_view>& header_lines, string_view macro) {
  int value = -1;
  for (const string_view line : header_lines) {
    if (!contains(line, macro)) continue;
    const vector<string_view> words = split(line, " \t#()");
    if (words.size() > 2 && words[0] == "define" && words[1] == macro) {
      value = version::parse(words[2])[0];
    }
  }
  return value;
}

/// `macros` name the major, the minor and the patch. One alone is 1000 * major + 10 * minor.
inline version version_in_header(string_view text, string_view macros) {
  const vector<string_view> header_lines = lines(text);
  vector<int> values;
  for (const string_view macro : split(macros, " ")) {
    values.push_back(macro_value(header_lines, macro));
  }
  if (values.empty() || values[0] < 0) return {};
  if (values.size() == 1) return version{values[0] / 1000, values[0] % 1000 / 10};
  values.resize(3, -1);
  if (values[1] < 0) return version{values[0]};
  return version{values[0], values[1], values[2]};
}

inline version version_from_headers(directory_cache& directories, const library_file& file) {
  const catalog::entry& library = *file.name.entry;
  const string& path = file.real_path();
  // Only bin/x64 and lib/x86_64-linux-gnu are two levels below the root.
  const string_view above = os::file_name(os::parent(os::parent(path)));
  const std::size_t levels = above == "bin" || above == "lib" ? 2 : 1;
  for (const string& root : possible_roots(path, levels)) {
    for (const string_view header : split(library.version_headers, " ")) {
      const string header_path = os::join(os::join(root, "include"), header);
      const string& text = directories.text(header_path, version_macros_end);
      const version stated = version_in_header(text, library.version_macros);
      if (stated.known()) return stated;
    }
  }
  return {};
}

CULOAD_END_DETAIL
