// Picks the library of a name or a tag out of those that are loaded.
#pragma once

#include <cuload/detail/load/public_records.hpp>
#include <cuload/detail/resolve/parse_request.hpp>
#include <cuload/detail/resolve/version_rule.hpp>
#include <cuload/library.hpp>

CULOAD_BEGIN_DETAIL

struct set_member {
  const loaded_library* library = nullptr;
  maybe_problem error = {};
};

/// `parsed` is empty if the tag's name is not in the catalog, as a tag of the user's own need not
/// be.
inline bool is_library_of(const loaded_library& library, const query_item& item,
                          const library_name& parsed) {
  if (!parsed.soname.empty()) return os::same_name(library.soname(), parsed.soname);
  return library.name() == parsed.name || library.name() == lower(item.name);
}

/// Whether a library that may have been requested by name suits the tag's headers.
inline maybe_problem check_against_tag(const loaded_library& library, const query_item& item,
                                       const demand& parsed) {
  const int cuda = access::data(library)->load->cuda;
  if (item.cuda.known() && cuda != 0 && !cuda_for_headers(item, parsed.library).has_major(cuda)) {
    return problem(problem_kind::set_has_other_cuda)
        .with_file(library.path())
        .with_found(cuda)
        .with_expected(item.cuda);
  }
  return check_version(parsed.rule, *parsed.library.entry, to_found_library(library.info()));
}

inline bool was_loaded_leniently(const loaded_library& library) {
  return access::data(library)->load->lenient;
}

inline set_member find_member(const std::vector<loaded_library>& libraries,
                              const query_item& item) {
  demand parsed;
  const maybe_problem invalid = parse_item(item, parsed);
  if (invalid && !item.soname.empty()) return {nullptr, invalid};
  strings names;
  for (const loaded_library& library : libraries) {
    if (is_library_of(library, item, parsed.library)) {
      if (was_loaded_leniently(library)) return {&library};
      return {&library, check_against_tag(library, item, parsed)};
    }
    names.push_back(library.name());
  }
  return {nullptr, problem(problem_kind::not_in_set).with_names(names)};
}

CULOAD_END_DETAIL
