// The locations that environment variables name, and the system's own.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/files/patterns.hpp>
#include <cuload/detail/loader_model/system_loader.hpp>

#include "location.hpp"

CULOAD_BEGIN_DETAIL

/// The value of a variable. If it has none, records that the source was skipped.
inline string variable_or_skip(location_list& locations, source from, string_view name) {
  string value = os::variable_text(name);
  if (value.empty())
    locations.skip(from, problem(problem_kind::variable_not_set).with_symbol(name));
  return value;
}

inline void add_override_locations(location_list& locations) {
  const string value = variable_or_skip(locations, source::override, "CULOAD_PATH");
  for (const string_view directory : split(value, os::list_separator)) {
    locations.add(source::override, layout::install, directory);
  }
}

inline void add_conda_location(location_list& locations) {
  const string prefix = variable_or_skip(locations, source::conda, "CONDA_PREFIX");
  if (!prefix.empty()) locations.add(source::conda, layout::install, prefix);
}

inline void add_loader_path_locations(location_list& locations, snapshot& system) {
  const string value = variable_or_skip(locations, source::loader_path, os::loader_path_variable);
  for (const string& directory : loader_model::loader_path_directories(system, value)) {
    locations.add(source::loader_path, layout::directory, directory);
  }
}

/// The variables that match a name of the catalog's, which may end in '*'.
inline strings variables_matching(string_view pattern) {
  if (!ends_with(pattern, "*")) return {pattern};
  strings names = os::variable_names(pattern.substr(0, pattern.size() - 1));
  sort<is_newer_name>(names);
  return names;
}

inline void add_install_named_by(location_list& locations, const install_variable& variable) {
  locations.add(source::toolkit, layout::install, os::variable_text(variable.name), variable);
}

/// Adds the installs that variables such as NCCL_HOME name.
inline void add_product_locations(location_list& locations) {
  const vector<string_view> suffixes = split(catalog::product_variable_suffixes, " ");
  for (const catalog::product_row& product : catalog::products) {
    for (const string_view prefix : split(product.variable_prefixes, " ")) {
      for (const string_view suffix : suffixes) {
        const install_variable variable = {cat({prefix, suffix}), product.libraries};
        if (has_word(catalog::toolkit_variables, variable.name)) continue;
        add_install_named_by(locations, variable);
      }
    }
  }
}

/// Adds the toolkits that are known only by a directory on the loader's search path.
inline void add_toolkits_on_loader_path(location_list& locations) {
  strings directories;
  for (const location* where : locations.all()) {
    if (where->from == source::loader_path && !catalog::toolkit_root_above(where->path).empty()) {
      directories.push_back(where->path);
    }
  }
  for (const string& directory : directories) {
    locations.add(source::toolkit, layout::around_toolkit, directory);
  }
}

inline void add_toolkit_locations(location_list& locations) {
  // A product's own variable is more specific than the toolkit's.
  add_product_locations(locations);
  const std::size_t size_before = locations.size();
  for (const string_view pattern : split(catalog::toolkit_variables, " ")) {
    for (const string& variable : variables_matching(pattern)) {
      add_install_named_by(locations, {variable, {}});
    }
  }
  if (locations.size() == size_before) {
    locations.skip(source::toolkit, problem(problem_kind::no_toolkit_variable));
  }
  add_toolkits_on_loader_path(locations);
}

/// Adds the toolkits where NVIDIA's installers put them.
inline void add_system_installs(location_list& locations, directory_cache& directories) {
  const string root = os::install_root();
  if (root.empty()) return;
  for (const string_view pattern : catalog::system_installs) {
    // Only the last part of a pattern is wild, so the directories above it need no listing.
    strings installs;
    expand_pattern(directories, os::join(root, os::parent(pattern)), os::file_name(pattern),
                   installs);
    for (const string& install : installs) {
      locations.add(source::system, layout::install, install);
    }
  }
}

/// Adds the per-major directories of NVIDIA's packages, the HPC SDK and the like, which are not on
/// the system loader's search path.
inline void add_system_nests(location_list& locations) {
  const string root = os::install_root();
  if (root.empty()) return;
  for (const string_view nest : split(catalog::system_nests, " ")) {
    locations.add(source::system, layout::around_install,
                  os::join(root, replaced(nest, "@", os::cpu.name)));
  }
}

inline void add_system_locations(location_list& locations, directory_cache& directories,
                                 search_scope scope) {
  locations.add(source::system, layout::directory, os::system_directory());
  locations.add(source::system, layout::ld_cache, os::ld_cache_path);
  if (scope == search_scope::everything || os::driver_has_install_directory) {
    add_system_installs(locations, directories);
  }
  for (const string_view directory : split(catalog::system_directories, " ")) {
    locations.add(source::system, layout::directory, replaced(directory, "@", os::cpu.name));
  }
  if (scope == search_scope::everything) add_system_nests(locations);
}

CULOAD_END_DETAIL
