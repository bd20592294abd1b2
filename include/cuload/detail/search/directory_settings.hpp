// What is wrong with a directory that a person or a program has named, and what they meant.
#pragma once

#include "nested_installs.hpp"

CULOAD_BEGIN_DETAIL

/// A path as it was given.
struct path_setting {
  string_view variable;  // empty if the program or the command line gave it
  string written;
};

inline problem problem_with(const path_setting& setting, problem_kind kind) {
  return problem(kind).with_symbol(setting.variable).with_found(setting.written);
}

inline string override_variable(const library_name& library) {
  return "CULOAD_LIBRARY_" + to_env_name(library.name);
}

/// The entry that is fewest edits from `name`; empty if none is near, or several are equally so.
inline string_view nearest_entry(const listing& entries, string_view name) {
  constexpr std::size_t longest_compared = 64;
  constexpr std::size_t most_compared = 10'000;
  const vector<string_view> names = split(entries.names, string_view("\0", 1));
  if (name.size() > longest_compared || names.size() > most_compared) return {};
  const std::size_t most_edits = (std::min<std::size_t>)(2, name.size() / 3);
  string_view nearest;
  std::size_t fewest = most_edits + 1;
  for (const string_view entry : names) {
    if (entry == name || entry.size() > name.size() + most_edits) continue;
    const std::size_t edits = catalog::edit_distance(lower(entry), lower(name));
    if (edits > fewest) continue;
    nearest = edits < fewest ? entry : string_view{};
    fewest = edits;
  }
  return nearest;
}

/// An existing path that differs from `path` by a typo in one part; empty if there is none.
inline string corrected_spelling(directory_cache& directories, const string& path) {
  string_view missing = path;
  while (os::parent(missing) != missing && !os::identify(os::parent(missing))) {
    missing = os::parent(missing);
  }
  const string above(os::parent(missing));
  const string_view name = nearest_entry(directories.list(above), os::file_name(missing));
  if (name.empty()) return {};
  string corrected = os::join(os::join(above, name), path.substr(missing.size()));
  if (!os::identify(corrected)) return {};
  return corrected;
}

/// "~/x" as a shell would expand it. Empty for another user's home, or if there is none.
inline string with_home(string_view written) {
  constexpr os::per_platform<string_view> home_variable = {"HOME", "USERPROFILE"};
  const string home = os::variable_text(home_variable.here());
  if (home.empty() || (written.size() > 1 && !os::is_separator(written[1]))) return {};
  return os::join(home, written.substr(1));
}

/// The directories in one setting that has them with the wrong separator; else none.
inline strings joined_directories(string_view written) {
  constexpr os::per_platform<string_view> separators = {":;, ", ";,"};
  strings parts;
  for (const string_view part : split(written, separators.here())) {
    if (!os::identify(part)) return {};
    parts.push_back(part);
  }
  if (parts.size() < 2) return {};
  return parts;
}

/// For a setting that names nothing.
inline problem explain_missing(directory_cache& directories, const path_setting& setting) {
  if (starts_with(setting.written, "~")) {
    return problem_with(setting, problem_kind::setting_has_tilde)
        .with_expected(with_home(setting.written));
  }
  const string corrected = corrected_spelling(directories, os::absolute(setting.written));
  if (corrected.empty()) return problem_with(setting, problem_kind::setting_missing);
  return problem_with(setting, problem_kind::setting_misspelt).with_expected(corrected);
}

inline problem explain_missing_directory(directory_cache& directories,
                                         const path_setting& setting) {
  const strings parts = joined_directories(setting.written);
  if (parts.empty()) return explain_missing(directories, setting);
  if (setting.variable.empty()) {
    return problem_with(setting, problem_kind::setting_names_several).with_names(parts);
  }
  return problem_with(setting, problem_kind::setting_has_wrong_separator)
      .with_expected(join(parts, os::list_separator));
}

inline problem explain_file(const path_setting& setting, const string& path) {
  problem wrong =
      problem_with(setting, problem_kind::setting_is_file).with_expected(os::parent(path));
  const library_name library = catalog::identify(os::file_name(path));
  if (library.listed()) wrong.library = override_variable(library);
  return wrong;
}

/// A directory that may be entered but not listed can still be asked for a library by its name.
inline bool can_be_entered(const string& directory) {
  return os::identify(cat({directory, "/."})).has_value();
}

/// Why the directory at `path` cannot be searched.
inline maybe_problem check_directory(directory_cache& directories, const path_setting& setting,
                                     const string& path) {
  const os::error error = directories.list(path).error;
  // A shortage says nothing of the directory, and the search reports one that is too long.
  if (!error || error.kind == os::error::exhausted || error.kind == os::error::too_many_entries) {
    return {};
  }
  // To Windows, a second drive letter makes the name invalid, not missing.
  const bool is_absent = error.kind == os::error::missing ||
                         error.kind == os::error::not_a_directory ||
                         !joined_directories(setting.written).empty();
  if (is_absent) {
    if (os::identify(path)) return explain_file(setting, path);
    return explain_missing_directory(directories, setting);
  }
  if (error.kind == os::error::denied && can_be_entered(path)) return {};
  return problem_with(setting, problem_kind::setting_unreadable).with_error(error);
}

/// Also true for a directory that cannot be listed, since then nothing is known.
inline bool may_have_library(const listing& entries) {
  if (entries.is_unlistable() || entries.error.kind == os::error::exhausted) return true;
  for (const string_view name : entries) {
    if (is_library_name(name)) return true;
  }
  return false;
}

/// The first of `candidates` that may contain a library; empty if none does.
inline string first_with_library(directory_cache& directories, const strings& candidates) {
  for (const string& directory : candidates) {
    if (may_have_library(directories.list(directory))) return directory;
  }
  return {};
}

inline bool has_wheel_metadata(const listing& entries) {
  return entries.may_have("nvidia") || entries.has_name_ending_with(".dist-info");
}

/// The directory of wheels that `path` is the Python prefix of, or lies in; empty if there is none.
inline string site_packages_near(directory_cache& directories, const string& path) {
  const strings sites = expand_patterns(directories, path, catalog::site_layouts);
  if (!sites.empty()) return sites.front();
  constexpr int deepest_layout = 4;
  string_view above = path;
  for (int depth = 0; depth < deepest_layout; ++depth) {
    const bool is_tree_of_wheels = os::same_name(os::file_name(above), "nvidia");
    above = os::parent(above);
    const string site(above);
    if (is_tree_of_wheels && directories.list(site).has_name_ending_with(".dist-info")) return site;
  }
  return {};
}

/// What a directory with no library was probably meant to be; empty if nothing suggests itself.
inline string install_near(directory_cache& directories, const string& path) {
  string site = site_packages_near(directories, path);
  if (!site.empty()) return site;
  // As for a toolkit's bin or include.
  string root(os::parent(path));
  for (const string& directory : expand_patterns(directories, root, catalog::install_layouts)) {
    if (has_file_of(directories.list(directory), catalog::toolkit_mark)) return root;
  }
  return {};
}

/// For a directory of libraries, or the root of an install.
inline maybe_problem check_install(directory_cache& directories, const path_setting& setting) {
  const string path = os::absolute(setting.written);
  if (maybe_problem wrong = check_directory(directories, setting, path)) return wrong;
  const listing& entries = directories.list(path);
  if (may_have_library(entries) || has_wheel_metadata(entries)) return {};

  string directory =
      first_with_library(directories, expand_patterns(directories, path, catalog::install_layouts));
  if (directory.empty()) {
    directory = first_with_library(directories, nested_directories(directories, path));
  }
  if (!directory.empty()) {
    return check_directory(directories, {setting.variable, directory}, directory);
  }
  return problem_with(setting, problem_kind::setting_has_no_library)
      .with_expected(install_near(directories, path));
}

/// A site-packages directory without NVIDIA's wheels is normal. One without any package is not.
inline maybe_problem check_site_packages(directory_cache& directories,
                                         const path_setting& setting) {
  const string path = os::absolute(setting.written);
  if (maybe_problem wrong = check_directory(directories, setting, path)) return wrong;
  const listing& entries = directories.list(path);
  if (has_wheel_metadata(entries) || entries.has("torch")) return {};
  // Bazel and some images drop the metadata.
  for (const catalog::entry& library : catalog::libraries) {
    if (entries.has(library.wheel)) return {};
  }
  return problem_with(setting, problem_kind::setting_has_no_packages)
      .with_expected(site_packages_near(directories, path));
}

CULOAD_END_DETAIL
