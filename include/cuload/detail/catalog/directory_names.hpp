// Matches paths against the patterns of data/layouts.toml, without the file system. In a pattern,
// '*' is any text and '#' is a version.
#pragma once

#include <cuload/detail/catalog/generated/cuda.hpp>
#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/os/path.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

inline constexpr string_view wildcards = "*#";

/// Matches one name against one part of a pattern. Gives what '#' stood for, which is empty text if
/// the pattern has none; no value if they do not match.
inline optional<string_view> match_name(string_view pattern, string_view name) {
  const string_view literal = pattern.substr(0, pattern.find_first_of(wildcards));
  if (!os::same_name(name.substr(0, literal.size()), literal)) return std::nullopt;
  pattern.remove_prefix(literal.size());
  name.remove_prefix(literal.size());
  if (pattern.empty()) {
    if (name.empty()) return string_view{};
    return std::nullopt;
  }

  const string_view rest = pattern.substr(1);
  if (pattern[0] == '#') {
    const string_view number = leading(name, dotted);
    if (number.empty() || !match_name(rest, name.substr(number.size()))) return std::nullopt;
    return number;
  }
  for (std::size_t skipped = 0; skipped <= name.size(); ++skipped) {
    const optional<string_view> number = match_name(rest, name.substr(skipped));
    if (number) return number;
  }
  return std::nullopt;
}

/// `list` has patterns, with spaces between them.
inline bool matches_one_of(string_view list, string_view name) {
  while (!list.empty()) {
    if (match_name(take_until(list, " "), name)) return true;
  }
  return false;
}

struct path_match {
  string_view root;    // what precedes the parts that matched
  string_view number;  // what '#' stood for
};

/// Matches the last parts of `path` against `pattern`, such as "targets/*/lib".
inline optional<path_match> match_end(string_view pattern, string_view path) {
  path_match match = {path, {}};
  for (; !pattern.empty(); pattern = os::parent(pattern)) {
    const optional<string_view> number =
        match_name(os::file_name(pattern), os::file_name(match.root));
    if (!number) return std::nullopt;
    if (!number->empty()) match.number = *number;
    match.root = os::parent(match.root);
  }
  return match;
}

/// The CUDA major in the name of one of NVIDIA's directories, such as libcudss/12; 0 if it has
/// none.
inline int cuda_of_directory(string_view directory) {
  if (os::file_name(directory).find_first_of(digits) == npos) return 0;
  for (const string_view pattern : cuda_directories) {
    const optional<path_match> match = match_end(pattern, directory);
    if (!match) continue;
    // Any other number is a release of something else, such as the 25.9 of an HPC SDK.
    const int major = leading_version(match->number)[0];
    if (major >= oldest_cuda && major <= newest_cuda + 1) return major;
  }
  return 0;
}

/// The root of the toolkit whose library directory this would be; empty if its name is not one's.
inline string_view toolkit_root_above(string_view directory) {
  string_view root;
  // The longest match counts, and targets/x86_64-linux/lib also ends with "lib".
  for (const string_view pattern : split(toolkit_directories, " ")) {
    const optional<path_match> match = match_end(pattern, directory);
    if (match && (root.empty() || match->root.size() < root.size())) root = match->root;
  }
  return root;
}

}  // namespace catalog
CULOAD_END_DETAIL
