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

/// The toolkit whose nvcc PyTorch's builder of extensions takes, and the others too; empty if there
/// is none.
inline string toolkit_for_builds(search_context& search, const program& user) {
  directory_cache& directories = search.directories;
  const string file = catalog::parse_component(catalog::compiler_driver)->file;
  string root = os::variable("CUDA_HOME").value_or(os::variable("CUDA_PATH").value_or(""));
  const strings on_path = programs_on_path(directories, file);
  if (root.empty() && !on_path.empty())
    return os::parent(os::parent(os::real_path(on_path.front())));
  if (root.empty() && knows_wheel(search, user, "nvidia-cuda-nvcc")) {
    for (const string& path : paths_in_package(search, user, "nvidia/cu*/bin/" + file))
      root = os::parent(os::parent(path));
  }
  if (root.empty()) root = "/usr/local/cuda";
  return os::identify(os::join(root, "bin/" + file)) ? root : "";
}

CULOAD_END_DETAIL
