// Reads the RECORDs of many wheels: those that a framework requires, or all. An environment has
// hundreds, so this is done only once the cheaper ways to find a library have failed.
#pragma once

#include "search_context.hpp"

CULOAD_BEGIN_DETAIL

/// The locations on the whole search path that contain wheels.
inline vector<const location*> locations_with_wheels(search_context& search) {
  vector<const location*> found;
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    if (!may_have_wheels(*where)) continue;
    if (where->entries(search.directories).has_name_ending_with(dist_info_suffix)) {
      found.push_back(where);
    }
  }
  return found;
}

/// Makes the libraries of every wheel on the search path candidates.
inline void read_every_record(search_context& search) {
  for (const location* where : locations_with_wheels(search)) {
    strings& recorded = where->recorded_libraries;
    for (const distribution& wheel : distributions(search.directories, where->path, "")) {
      recorded.append(libraries_of(search.directories, wheel));
    }
  }
  search.forget_candidates();
}

CULOAD_END_DETAIL
