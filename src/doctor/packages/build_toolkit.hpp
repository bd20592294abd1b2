// Which toolkit a package that runs nvcc would take.
#pragma once

#include <cuload/detail/components/search.hpp>

#include "frameworks.hpp"

CULOAD_BEGIN_DETAIL

/// Whether the package requires one of these wheels, if only for an extra. It then looks into it.
inline bool knows_wheel(search_context& search, const program& user, string_view patterns) {
  return user.wheel &&
         any_of(requirements_of(search.directories, *user.wheel),
                [&](const requirement& need) { return matches_any(patterns, need.name); });
}

/// Empty if PATH has no nvcc.
inline string toolkit_on_path(directory_cache& directories) {
  const strings found =
      programs_on_path(directories, catalog::parse_component(catalog::compiler_driver)->file);
  return found.empty() ? string() : string(os::parent(os::parent(os::real_path(found.front()))));
}

/// The one whose nvcc PyTorch's builder of extensions takes, and most others too; empty if there is
/// none.
inline string usual_toolkit(search_context& search, const program& user) {
  const string file = catalog::parse_component(catalog::compiler_driver)->file;
  string root = os::variable("CUDA_HOME").value_or(os::variable("CUDA_PATH").value_or(""));
  const string on_path = toolkit_on_path(search.directories);
  if (root.empty() && !on_path.empty()) return on_path;
  if (root.empty() && knows_wheel(search, user, "nvidia-cuda-nvcc")) {
    for (const string& path : paths_in_package(search, user, "nvidia/cu*/bin/" + file))
      root = os::parent(os::parent(path));
  }
  if (root.empty()) root = "/usr/local/cuda";
  return os::identify(os::join(root, "bin/" + file)) ? root : "";
}

inline bool searches_only_path(const program& user) {
  return user.compiler && user.compiler->searches_only_path;
}

/// Empty if the program would find none.
inline string toolkit_for_builds(search_context& search, const program& user) {
  return searches_only_path(user) ? toolkit_on_path(search.directories)
                                  : usual_toolkit(search, user);
}

CULOAD_END_DETAIL
