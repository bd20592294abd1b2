// The versions that a module accepts in place of those that its headers imply.
#pragma once

#include <cuload/detail/resolve/parse_request.hpp>

#include "state.hpp"

CULOAD_BEGIN_DETAIL

struct accepted_range {
  std::string family;
  std::string constraint;
};

/// For a family, the first is the current one.
inline published<accepted_range> accepted_ranges;

/// A family has one version, so a range for cuBLAS is also one for cuBLASLt.
inline std::string family_name(const library_name& library) {
  return library.entry->family.empty() ? library.name : std::string(library.entry->family);
}

inline std::optional<std::string> range_accepted_for(string_view family) {
  for (const auto* node = accepted_ranges.first(); node; node = node->next) {
    if (node->value.family == family) return node->value.constraint;
  }
  return std::nullopt;
}

/// Fails if the tag or the constraint is invalid.
inline maybe_problem accept_range(const tag_info& tag, string_view constraint) {
  demand parsed;
  if (maybe_problem error = parse_item(item_of(tag, constraint, false), parsed)) return error;
  const std::string family = family_name(parsed.library);
  if (range_accepted_for(family) != constraint)
    accepted_ranges.add({family, std::string(constraint)});
  return {};
}

inline request_item with_accepted_ranges(request_item item) {
  demand parsed;
  if (!item.is_tag || !accepted_ranges.first() || parse_item(item, parsed)) return item;
  if (auto own = range_accepted_for(family_name(parsed.library))) item.accepted = std::move(own);
  item.accepted_runtime = range_accepted_for(catalog::runtime().name);
  return item;
}

inline request_data with_accepted_ranges(request_data asked) {
  for (request_item& item : asked.items) item = with_accepted_ranges(std::move(item));
  return asked;
}

CULOAD_END_DETAIL
