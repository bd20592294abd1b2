// What a module has loaded with success, and which of that serves its typed calls.
#pragma once

#include "set_member.hpp"
#include "state.hpp"

CULOAD_BEGIN_DETAIL

inline published<loaded_library> served_libraries;

/// The module's lasting record of the library; null if it has none.
inline const loaded_library* find_served(const loaded_library& library) {
  for (const auto* node = served_libraries.first(); node; node = node->next) {
    if (access::data(node->value)->handle == access::data(library)->handle) return &node->value;
  }
  return nullptr;
}

/// Returns whether the module had not loaded it before.
inline bool add_served(const loaded_library& library) {
  const loaded_library* known = find_served(library);
  if (!known || (was_loaded_leniently(library) && !was_loaded_leniently(*known))) {
    served_libraries.add(library);
  }
  return !known;
}

/// The module chose this library itself, so an older minor than the headers' is only a warning.
/// With another major the calls would have other signatures, and that takes a lenient load.
inline bool serves_despite(const loaded_library& library, const request_item& item,
                           const problem& mismatch) {
  return was_loaded_leniently(library) || (mismatch.kind == problem_kind::version_unlike_headers &&
                                           library.version()[0] == item.built_with[0]);
}

/// The first library that was loaded and suits the tag, or else the first that serves all the same,
/// with what is wrong. Null if there is none.
inline set_member find_served(const request_item& item) {
  demand parsed;
  if (parse_item(item, parsed)) return {};
  set_member suited;
  set_member tolerated;
  for (const auto* node = served_libraries.first(); node; node = node->next) {
    const loaded_library& library = node->value;
    if (!is_library_of(library, item, parsed.library)) continue;
    maybe_problem mismatch = check_against_tag(library, item, parsed);
    if (!mismatch) {
      suited = {&library};
    } else if (serves_despite(library, item, *mismatch)) {
      tolerated = {&library, std::move(mismatch)};
    }
  }
  return suited.library ? suited : tolerated;
}

/// A tag keeps its library, so that all its functions come from one.
struct tag_choice {
  std::string tag;
  const loaded_library* library;
};

inline published<tag_choice> tag_choices;

inline std::string identity_of(const request_item& item) {
  return cat(
      {item.name, "/", item.soname, "/", item.constraint, "/", item.cuda, "/", item.built_with});
}

/// Null if none is chosen yet.
inline const loaded_library* chosen_for(const std::string& tag) {
  const loaded_library* earliest = nullptr;
  for (const auto* node = tag_choices.first(); node; node = node->next) {
    if (node->value.tag == tag) earliest = node->value.library;
  }
  return earliest;
}

/// Returns the choice that stands, which is another thread's if that came first.
inline const loaded_library* choose_for(const std::string& tag, const loaded_library& library) {
  tag_choices.add({tag, &library});
  return chosen_for(tag);
}

CULOAD_END_DETAIL
