// The versions that a module accepts in place of those that its headers imply.
#pragma once

#include <cuload/detail/base/published.hpp>
#include <cuload/detail/resolve/parse_request.hpp>

CULOAD_BEGIN_DETAIL

struct accepted_range {
  string family;
  string constraint;
};

/// For a family, the first is the current one.
inline published<accepted_range> accepted_ranges;

/// A family has one version, so a range for cuBLAS is also one for cuBLASLt.
inline optional<string> range_accepted_for(string_view family) {
  for (const auto* node = accepted_ranges.first(); node; node = node->next) {
    if (node->value.family == family) return node->value.constraint;
  }
  return std::nullopt;
}

/// Fails if the tag or the constraint is invalid.
inline maybe_problem accept_range(const tag_info& tag, const string& constraint) {
  query_item item = item_of_tag(tag);
  item.accepted = constraint;
  demand parsed;
  if (maybe_problem error = parse_item(item, parsed)) return error;
  const string family = family_name(parsed.library);
  if (range_accepted_for(family) != constraint)
    accepted_ranges.add({lasting(family), lasting(constraint)});
  return {};
}

inline query_item with_accepted_ranges(query_item item) {
  demand parsed;
  if (!item.is_tag || !accepted_ranges.first() || parse_item(item, parsed)) return item;
  if (auto own = range_accepted_for(family_name(parsed.library))) item.accepted = own;
  item.accepted_runtime = range_accepted_for(catalog::runtime().name);
  return item;
}

CULOAD_END_DETAIL
