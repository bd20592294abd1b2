// The copies of one library that are on the search path.
#pragma once

#include <cuload/detail/search/search_context.hpp>

CULOAD_BEGIN_DETAIL

/// The first that `accepts` is true of; null if there is none.
template <class Predicate>
library_file* find_copy(search_context& search, const library_name& name, Predicate accepts) {
  candidate_list& copies = search.candidates_for(name);
  for (std::size_t index = 0; const candidate* copy = copies.at(name, index); ++index) {
    if (accepts(*copy)) return copy->file;
  }
  return nullptr;
}

inline bool has_valid_copy(search_context& search, const library_name& name) {
  const auto is_valid = [&](const candidate& copy) { return copy.file->provides(name.soname); };
  return find_copy(search, name, is_valid) != nullptr;
}

/// The first with that name from one of those sources, even a damaged one; null if there is none.
inline library_file* first_copy_from(search_context& search, const library_name& name,
                                     std::initializer_list<source> sources) {
  return find_copy(search, name, [&](const candidate& copy) {
    const bool counts = has_item(sources, copy.from);
    return counts && (os::same_name(copy.file->claimed_name().soname, name.soname) ||
                      copy.file->provides(name.soname));
  });
}

inline library_file* copy_in_environment(search_context& search, const library_name& name) {
  return first_copy_from(search, name, {source::site_packages, source::user_site, source::conda});
}

CULOAD_END_DETAIL
