// What can be known of Python's directories without running Python.
#pragma once

#include <cstdlib>

#include <cuload/detail/files/directory_cache.hpp>

#include "record.hpp"

CULOAD_BEGIN_DETAIL

/// The site-packages or dist-packages directory that `path` is in; empty if there is none.
inline string named_site_packages_above(string_view path) {
  for (string_view directory = os::parent(path); os::parent(directory) != directory;
       directory = os::parent(directory)) {
    const string_view name = os::file_name(directory);
    if (name == "site-packages" || name == "dist-packages") return directory;
  }
  return {};
}

/// The same, whatever its name. `pip install --target` allows any, so a few directories upward are
/// checked for wheels.
inline string site_packages_above(directory_cache& directories, string_view path) {
  constexpr int deepest_package = 4;
  string named = named_site_packages_above(path);
  if (!named.empty()) return named;
  string_view directory = os::parent(path);
  for (int depth = 0; depth < deepest_package && os::parent(directory) != directory; ++depth) {
    const listing& entries = directories.list(directory);
    if (entries.has("nvidia") || entries.has_name_ending_with(".dist-info")) {
      return directory;
    }
    directory = os::parent(directory);
  }
  return {};
}

/// The major and the minor that `text` starts with; unknown if it lacks either.
inline version python_minor(string_view text) {
  const version release = leading_version(text);
  return release[1] < 0 ? version{} : version{release[0], release[1]};
}

/// The 3.12 of "python3.12", "python3.12t", "pypy3.12" and Windows' "Python312". Unknown for any
/// other name, such as Debian's "python3".
inline version python_version_in_name(string_view name) {
  const string folded = lower(name);
  const string_view implementation = string_view(folded).substr(0, folded.find_first_of(digits));
  if (implementation != "python" && implementation != "pypy") return {};
  const string_view number = leading(string_view(folded).substr(implementation.size()), dotted);
  if (number.size() < 2) return {};
  if (contains(number, ".")) return python_minor(number);
  return python_minor(cat({number.substr(0, 1), ".", number.substr(1)}));
}

/// Unknown where the path does not give it, as in a Windows prefix or after `pip install --target`.
inline version python_version_of_site(string_view site) {
  return python_version_in_name(os::file_name(os::parent(site)));
}

/// Takes what follows a backslash in a Python literal, and returns the character that it stands
/// for.
inline char take_escaped(string_view& code) {
  const char letter = code.front();
  code.remove_prefix(1);
  const std::size_t control = string_view("nrt").find(letter);
  if (control != npos) return "\n\r\t"[control];
  if (letter != 'x' || code.size() < 2) return letter;
  const char hex_digits[] = {code[0], code[1], '\0'};
  code.remove_prefix(2);
  return static_cast<char>(std::strtol(hex_digits, nullptr, 16));
}

/// Takes a Python string or bytes off the start of `code`, and returns its value. Empty if there is
/// none.
inline string take_python_string(string_view& code) {
  const string_view prefix = leading(code, "rb");
  const string_view quote = code.substr(prefix.size(), 1);
  if (quote != "\"" && quote != "'") return {};
  code.remove_prefix(prefix.size() + 1);
  string_builder value;
  while (!code.empty()) {
    const char next = code.front();
    code.remove_prefix(1);
    if (next == quote[0]) return value.finish();
    const bool is_escape = next == '\\' && !contains(prefix, "r") && !code.empty();
    value += is_escape ? take_escaped(code) : next;
  }
  return {};
}

struct pth_entry {
  string_view path;
  bool is_site = false;  // Python reads its `.pth` files too
};

/// The directories in the text of a `.pth` file, each once, and no more than one over
/// limits::locations. Its code is never run. Of that, only a statement `site.addsitedir("...")` is
/// understood, which is how uv lays one environment over another.
inline vector<pth_entry> pth_lines(string_view text) {
  constexpr string_view blanks = " \t\f\v";
  constexpr string_view call = "site.addsitedir(";
  constexpr string_view decoding = "__import__(\"os\").fsdecode(";  // around bytes
  vector<pth_entry> entries;
  memo<bool> is_seen;
  const auto add = [&](string_view path, bool is_site) {
    if (entries.size() > limits::locations || path.empty() || !is_seen.get(path).added) return;
    entries.push_back({path, is_site});
  };
  line_reader reader(text);
  for (string_view line = reader.next(); !line.empty(); line = reader.next()) {
    if (entries.size() > limits::locations) break;
    if (!starts_with(line, "import ") && !starts_with(line, "import\t")) {
      // Python keeps the blanks at the start.
      if (line[0] != '#') add(line.substr(0, line.find_last_not_of(blanks) + 1), false);
      continue;
    }
    while (!(line = trim(after(line, ";"))).empty()) {
      if (!starts_with(line, call)) continue;
      line.remove_prefix(call.size());
      if (starts_with(line, decoding)) line.remove_prefix(decoding.size());
      const string path = take_python_string(line);
      if (starts_with(line, ")")) add(path, true);
    }
  }
  return entries;
}

/// The paths of the `.pth` files in `site`, in Python's order.
inline strings pth_files(directory_cache& directories, const string& site) {
  const listing& entries = directories.list(site);
  strings paths;
  for (const string_view name : entries) {
    if (ends_with(name, ".pth")) paths.push_back(os::join(site, name));
  }
  sort<is_less<string_view>>(paths);  // byte by byte, so "10.pth" comes before "9.pth"
  return paths;
}

CULOAD_END_DETAIL
