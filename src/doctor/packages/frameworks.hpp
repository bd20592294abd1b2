// From a package's name to its row of the catalog, and from that row's patterns to files.
#pragma once

#include "installed_packages.hpp"

CULOAD_BEGIN_DETAIL

/// The framework that a wheel or a conda package belongs to; null if there is none.
inline const catalog::framework_row* framework_of(string_view package) {
  const string name = canonical_name(package);
  return find_if(catalog::frameworks,
                 [&](const auto& row) { return matches_any(row.packages, name); });
}

/// Null unless the package compiles its kernels at run time.
inline const catalog::compiler_row* compiler_of(string_view package) {
  const string name = canonical_name(package);
  return find_if(catalog::compilers,
                 [&](const auto& row) { return matches_any(row.packages, name); });
}

inline bool contains_any(string_view text, string_view words) {
  const vector<string_view> each = split(words, " ");
  return any_of(each, [&](string_view word) { return contains(text, word); });
}

inline bool calls_builder_of_extensions(string_view code) {
  return contains(code, "cpp_extension import load") ||
         (contains(code, "cpp_extension") && contains_any(code, "load( load_inline("));
}

/// For a package with a module that calls PyTorch's builder, in the directory of its sources for
/// CUDA or in one above. Null for any other.
inline const catalog::compiler_row* compiler_of_sources(directory_cache& directories,
                                                        const distribution& wheel) {
  strings near_sources;
  for (const recorded_file& row : recorded_files(directories, wheel, ".cu")) {
    if (!ends_with(row.path, ".cu")) continue;
    for (string_view path = row.path; contains(path, "/");) {
      path = path.substr(0, path.rfind('/'));
      add_once(near_sources, python_join(wheel.site(), path));
    }
  }
  for (const string& directory : near_sources) {
    for (const string& path : expand_patterns(directories, directory, "*.py")) {
      if (!calls_builder_of_extensions(directories.text_once(path))) continue;
      return find_if(catalog::compilers,
                     [](const auto& row) { return row.packages.empty() && row.module.empty(); });
    }
  }
  return nullptr;
}

/// The framework that has a library of this name; null if there is none.
inline const catalog::framework_row* framework_with_library(string_view soname) {
  return find_if(catalog::frameworks,
                 [&](const auto& row) { return matches_any(row.linked_as, soname); });
}

/// The framework that a valid file is an extension of; null if there is none.
inline const catalog::framework_row* framework_linked_by(const library_file& file) {
  if (framework_with_library(os::file_name(file.path))) return nullptr;
  for (const string& soname : file.contents->headers.needed) {
    if (const catalog::framework_row* row = framework_with_library(soname)) return row;
  }
  return nullptr;
}

inline bool requires_framework(directory_cache& directories, const distribution& wheel,
                               const catalog::framework_row& row) {
  marker_environment environment = environment_of(wheel);
  environment.extra = string();
  return any_of(requirements_of(directories, wheel), [&](const requirement& need) {
    return framework_of(need.name) == &row && need.applies_in(environment) != answer::no;
  });
}

/// For each pattern, the newest path that matches it: among the program's own files, or else in the
/// first other site.
inline strings paths_in_package(search_context& search, const program& user, string_view patterns) {
  strings roots = user.import_roots;
  for (const location* where : locations_with_wheels(search)) roots.push_back(where->path);
  strings found;
  for (const string_view pattern : split(patterns, " ")) {
    for (const string& root : roots) {
      const strings paths = expand_patterns(search.directories, root, pattern);
      if (paths.empty()) continue;
      found.push_back(paths.front());
      break;
    }
  }
  return found;
}

inline vector<library_file*> framework_files(search_context& search, const program& user,
                                             string_view patterns) {
  vector<library_file*> files;
  for (const string& path : paths_in_package(search, user, patterns)) {
    files.push_back(&search.files.open(path));
  }
  return files;
}

/// Whether the Python file that does a framework's preloading has this text. That tells its
/// releases apart with no table of them. Where the file is gone, as in a frozen program, the newest
/// release is assumed.
inline bool source_has(search_context& search, const program& user, string_view text) {
  return all_of(paths_in_package(search, user, user.framework->source),
                [&](const string& path) { return contains(search.directories.text(path), text); });
}

CULOAD_END_DETAIL
