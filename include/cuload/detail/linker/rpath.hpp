// DT_RPATH and DT_RUNPATH, as search locations. elf_search_order.hpp has them as ld.so takes them.
#pragma once

#include <cuload/detail/files/directory_cache.hpp>

#include "tokens.hpp"

CULOAD_BEGIN_DETAIL

enum class rpath_entries { all, from_origin };

/// The absolute directories for the RPATH or RUNPATH of the file at `path`. An entry that the
/// loader would take from the working directory is left out.
inline strings rpath_directories(directory_cache& cache, const std::vector<string_view>& rpath,
                                 string_view path, rpath_entries wanted) {
  strings directories;
  for (const string_view entry : rpath) {
    const bool is_from_origin = leading_token(entry).kind == token_kind::origin;
    if (!is_from_origin && wanted == rpath_entries::from_origin) continue;
    if (!is_from_origin && !os::is_absolute(entry)) continue;
    const std::string directory = expand_tokens(entry, os::parent(path));
    if (!directory.empty()) directories.push_back(cache.absolute(directory));
  }
  return directories;
}

CULOAD_END_DETAIL
