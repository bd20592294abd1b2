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
  for (;;) {
    const auto* first = served_libraries.first();
    const loaded_library* known = find_served(library);
    if (known && (was_loaded_leniently(*known) || !was_loaded_leniently(library))) return false;
    if (served_libraries.add_if_first_is(first, library)) return !known;
  }
}

/// The libraries of the module that could serve one tag. Of each kind it is the first loaded.
struct served_choices {
  /// It suits the tag. Or it is of an older minor than the headers', which is only a warning here,
  /// since the module chose it.
  set_member of_own_major;
  /// Its calls may have other signatures, so it serves only where no other can be loaded.
  set_member lenient;
};

inline served_choices find_served(const query_item& item) {
  demand parsed;
  if (parse_item(item, parsed)) return {};
  served_choices found;
  for (const auto* node = served_libraries.first(); node; node = node->next) {
    const loaded_library& library = node->value;
    if (!is_library_of(library, item, parsed.library)) continue;
    const maybe_problem mismatch = check_against_tag(library, item, parsed);
    const bool is_older_minor = mismatch &&
                                mismatch->kind == problem_kind::version_unlike_headers &&
                                library.version()[0] == item.built_with[0];
    if (!mismatch || is_older_minor) {
      found.of_own_major = {&library, mismatch};
    } else if (was_loaded_leniently(library)) {
      found.lenient = {&library, mismatch};
    }
  }
  return found;
}

/// A tag keeps its library, so that all its functions come from one.
struct tag_choice {
  string tag;
  const loaded_library* library;
};

inline published<tag_choice> tag_choices;

inline string identity_of(const query_item& item) {
  return cat(
      {item.name, "/", item.soname, "/", item.constraint, "/", item.cuda, "/", item.built_with});
}

/// Null if none is chosen yet.
inline const loaded_library* chosen_for(const string& tag) {
  const loaded_library* earliest = nullptr;
  for (const auto* node = tag_choices.first(); node; node = node->next) {
    if (node->value.tag == tag) earliest = node->value.library;
  }
  return earliest;
}

/// Returns the choice that stands, which is another thread's if that came first.
inline const loaded_library* choose_for(const string& tag, const loaded_library& library) {
  tag_choices.add({lasting(tag), &library});
  return chosen_for(tag);
}

CULOAD_END_DETAIL
