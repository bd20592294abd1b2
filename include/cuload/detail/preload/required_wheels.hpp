// The installed wheels that one wheel requires, at any depth.
#pragma once

#include <cuload/detail/packages/dist_info.hpp>

#include "wheel_metadata.hpp"

CULOAD_BEGIN_DETAIL

/// A wheel whose requirements are to be read, for one of its extras.
struct wheel_with_extra {
  const distribution* wheel;
  optional<string> extra;  // as in marker_environment
};

/// `root`, and then the wheels in `sites` that it may require, the nearest first. As for Python,
/// a name means the wheel in the first site that has one. A requirement is followed unless its
/// marker is known to be false, so every extra of `root` counts unless one is given, and of the
/// others those that a requirement names.
inline vector<distribution> required_wheels(directory_cache& directories, const distribution& root,
                                            const strings& sites,
                                            const optional<string>& extra_of_root = std::nullopt) {
  memo<distribution> installed;
  installed.get(canonical_name(root.name), root);
  for (const string& site : sites) {
    for (distribution& wheel : distributions(directories, site, "")) {
      installed.get(canonical_name(wheel.name), wheel);
    }
  }

  vector<distribution> required = {root};
  vector<wheel_with_extra> queue = {{&root, extra_of_root}};
  memo<bool> is_queued;  // by "name[extra"
  is_queued.get(canonical_name(root.name) + '[');
  // A METADATA is read again for each extra, so a huge one with many could take minutes.
  std::size_t bytes_read = 0;
  for (std::size_t next = 0; next < queue.size() && bytes_read < limits::names; ++next) {
    const distribution& wheel = *queue[next].wheel;
    const string& metadata = metadata_of(directories, wheel);
    bytes_read += metadata.size();
    marker_environment environment = environment_of(wheel);
    environment.extra = queue[next].extra;
    for (const requirement& need : requirements_in(metadata)) {
      const distribution* found = installed.find(need.name);
      if (!found || need.applies_in(environment) == answer::no) continue;
      if (is_queued.get(need.name + '[').added) {
        required.push_back(*found);
        queue.push_back({found, string()});
      }
      for (const string& extra : need.extras) {
        if (is_queued.get(cat({need.name, "[", extra})).added) queue.push_back({found, extra});
      }
    }
  }
  return required;
}

CULOAD_END_DETAIL
