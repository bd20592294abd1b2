// The copies of the driver's library that lie on this machine, whether or not a search takes them.
#pragma once

#include <cuload/detail/catalog/driver_name.hpp>
#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/files/patterns.hpp>
#include <cuload/detail/resolve/companions.hpp>

#include "evidence.hpp"

CULOAD_BEGIN_DETAIL

/// NVIDIA's packages, its images and conda all have the word in one of the last two names.
inline bool is_compat_directory(string_view directory) {
  const auto is_compat = [](string_view path) { return ends_with(os::file_name(path), "compat"); };
  return is_compat(directory) || is_compat(os::parent(directory));
}

inline strings directories_for_drivers() {
  strings found;
  if (!os::has_kernel_modules) return found;
  for (const string_view directory : split(catalog::system_directories, " ")) {
    found.push_back(replaced(directory, "@", os::cpu.name));
  }
  directory_cache directories;
  for (const string& directory : expand_patterns(directories, "/", catalog::unsearched_drivers)) {
    found.push_back(directory);
  }
  for (const string_view variable : {"CONDA_PREFIX", "CUDA_HOME"}) {
    const string root = os::variable_text(variable);
    if (root.empty()) continue;
    for (const string& directory : expand_patterns(directories, root, catalog::compat_layouts)) {
      found.push_back(directory);
    }
  }
  const string loader_path = os::variable_text(os::loader_path_variable);
  for (const string_view directory : split(loader_path, os::loader_path_separators)) {
    if (os::file_name(os::absolute(directory)) != "stubs") found.push_back(directory);
  }
  return found;
}

/// Each file once, and without `in_use`. None is opened.
inline vector<driver_copy> find_other_drivers(const string& in_use) {
  strings known = {os::real_path(in_use)};
  vector<driver_copy> copies;
  for (const string& directory : directories_for_drivers()) {
    const string path = os::join(directory, driver_soname());
    const optional<os::identity> file = os::identify(path);
    // A container runtime leaves empty files where it has mounted a driver before.
    if (!file || file->size == 0) continue;
    const string real = os::real_path(path);
    if (contains(known, real)) continue;
    known.push_back(real);
    copies.push_back(
        {directory, release_in(os::file_name(real)), is_compat_directory(os::parent(real))});
  }
  return copies;
}

CULOAD_END_DETAIL
