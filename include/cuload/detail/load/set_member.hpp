// Picks the library of a name or a tag out of a loaded set.
#pragma once

#include <cuload/detail/resolve/parse_request.hpp>
#include <cuload/library.hpp>

CULOAD_BEGIN_DETAIL

struct set_member {
  const loaded_library* library = nullptr;
  maybe_problem error = {};
};

/// `parsed` is empty if the tag's name is not in the catalog, as a tag of the user's own need not
/// be.
inline bool is_library_of(const loaded_library& library, const tag_info& tag,
                          const library_name& parsed) {
  if (!parsed.soname.empty()) return os::same_name(library.soname(), parsed.soname);
  return library.name() == parsed.name || library.name() == lower(tag.name);
}

/// Whether a library that may have been requested by name suits the tag's headers.
inline maybe_problem check_against_tag(const loaded_library& library, const load_summary& load,
                                       const tag_info& tag, const demand& parsed) {
  if (load.lenient) return {};
  if (tag.cuda.known() && load.cuda != 0 && tag.cuda[0] != load.cuda) {
    return problem(problem_kind::set_has_other_cuda)
        .with_file(library.path())
        .with_found(load.cuda)
        .with_expected(tag.cuda);
  }
  return check_version(parsed.rule, *parsed.library.entry, library.info());
}

inline set_member find_member(const std::vector<loaded_library>& libraries,
                              const load_summary& load, const tag_info& tag) {
  demand parsed;
  const maybe_problem invalid = parse_item(item_of(tag, {}, false), parsed);
  if (invalid && !tag.soname.empty()) return {nullptr, invalid};
  strings names;
  for (const loaded_library& library : libraries) {
    if (is_library_of(library, tag, parsed.library)) {
      return {&library, check_against_tag(library, load, tag, parsed)};
    }
    names.push_back(library.name());
  }
  return {nullptr, problem(problem_kind::not_in_set).with_names(names)};
}

CULOAD_END_DETAIL
