// Loading on this module's search path. A module is an executable or a shared library; each has its
// own configuration. Any thread may call these, and a failure is never remembered.
#pragma once

#include <atomic>

#include "hooks.hpp"
#include "resolver.hpp"

CULOAD_BEGIN_DETAIL

using library_slot = std::atomic<const loaded_library*>;

CULOAD_API result<void> set_paths(const search_path& paths);
CULOAD_API result<loaded_set> load_here(const request& asked);
CULOAD_API result<void> set_range(const tag_info& tag, std::string_view constraint);
CULOAD_API void store_logger(logger callback);
/// `slot` saves the look-up at later calls.
CULOAD_API result<loaded_library> load_tag(const tag_info& tag, library_slot& slot);

template <class Tag>
struct tag_state {
  static inline library_slot slot{nullptr};
};

CULOAD_END_DETAIL
CULOAD_BEGIN

/// `text` with control characters and invalid UTF-8 written as \xNN. Messages are like this
/// already; a path is as the file system has it.
CULOAD_API std::string printable(std::string_view text);

/// Replaces `search_path::defaults()` for this module. Fails with `error` after its first load.
CULOAD_HIDDEN inline result<void> try_configure(const search_path& paths) {
  return detail::set_paths(paths);
}
CULOAD_HIDDEN CULOAD_THROWS inline void configure(const search_path& paths) {
  try_configure(paths).value();
}

/// Replaces the range of versions that the headers imply for a tag, throughout this module: for
/// `load`, `need`, the macros, handles and link stubs. An empty constraint admits any version. A
/// tag that has its library already keeps it. Fails with `error` if the constraint is invalid.
template <class Tag>
CULOAD_HIDDEN result<void> try_accept(std::string_view constraint) {
  return detail::set_range(detail::info_of<Tag>(), constraint);
}
template <class Tag>
CULOAD_HIDDEN CULOAD_THROWS void accept(std::string_view constraint) {
  try_accept<Tag>(constraint).value();
}

/// Sets this module's logger, in place of any before. An empty one turns logging off.
CULOAD_HIDDEN CULOAD_THROWS inline void set_logger(logger callback) {
  detail::drop_exceptions(callback);
  detail::store_logger(std::move(callback));
}

/// Resolves a request and loads it. Fails as `basic_resolver` does.
CULOAD_HIDDEN inline result<loaded_set> try_load(const request& asked) {
  return detail::load_here(asked);
}
CULOAD_HIDDEN CULOAD_THROWS inline loaded_set load(const request& asked) {
  return try_load(asked).value();
}

/// Loads the library of a tag, once. One that this module has loaded already serves. Fails with
/// `load_error`.
template <class Tag>
CULOAD_HIDDEN result<library<Tag>> try_load() {
  return detail::typed<Tag>(detail::load_tag(detail::info_of<Tag>(), detail::tag_state<Tag>::slot));
}
template <class Tag>
CULOAD_HIDDEN CULOAD_THROWS library<Tag> load() {
  return try_load<Tag>().value();
}

/// Loads all that the library or program at `path` needs, however deep; not that file itself.
/// `more` may add to that, or state the CUDA release. Fails with `load_error`.
CULOAD_HIDDEN inline result<loaded_set> try_preload_for(const detail::path_text& path,
                                                        request more = {}) {
  return try_load(more.for_binary(path));
}
CULOAD_HIDDEN CULOAD_THROWS inline loaded_set preload_for(const detail::path_text& path,
                                                          request more = {}) {
  return try_preload_for(path, std::move(more)).value();
}

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API std::string printable(std::string_view text) { return detail::printable(text); }

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_API result<void> set_paths(const search_path& paths) {
  if (replace_configuration(paths)) return {};
  return invalid_request(problem(problem_kind::configured_too_late));
}

CULOAD_API result<void> set_range(const tag_info& tag, std::string_view constraint) {
  if (const maybe_problem error = accept_range(tag, constraint)) return invalid_request(*error);
  return {};
}

CULOAD_API void store_logger(logger callback) { loggers.add(std::move(callback)); }

CULOAD_API result<loaded_set> load_here(const request& asked) {
  constexpr loader_functions loader = functions_of<system_loader>();
  constexpr int most_plans = 4;
  const search_path paths = configured_paths();
  for (int plans = 1;; ++plans) {
    const result<plan> planned = resolve(paths, asked, loader);
    if (!planned) return planned.forward();
    const load_outcome load = load_files(records_of(*planned), loader);
    result<loaded_set> loaded = to_loaded_set(*planned, load, loader);
    if (loaded) seal_configuration();
    // Another thread may have loaded a copy since the plan was made. The next plan builds on it.
    const bool lost_race = load.error && load.error->kind == problem_kind::other_copy_loaded;
    if (!lost_race || plans == most_plans) return loaded;
  }
}

/// Loads one item, and returns the module's lasting record of its library.
inline result<const loaded_library*> load_item(const request_item& item, request more = {}) {
  access::data(more).items.push_back(item);
  const result<loaded_set> loaded = load_here(more);
  if (!loaded) return loaded.forward();
  const result<loaded_library> member = member_of(*loaded, item);
  if (!member) return member.forward();
  return find_served(*member);
}

/// The library that serves a tag: the same at every call.
inline result<const loaded_library*> library_for_calls(const request_item& item) {
  const std::string tag = identity_of(item);
  if (const loaded_library* chosen = chosen_for(tag)) return chosen;
  const served_choices loaded_before = find_served(with_accepted_ranges(item));
  set_member served = loaded_before.of_own_major;
  if (!served.library) {
    const result<const loaded_library*> loaded = load_item(item);
    if (loaded) return choose_for(tag, **loaded);
    if (!loaded_before.lenient.library) return loaded.forward();
    served = loaded_before.lenient;
  }
  seal_configuration();
  const loaded_library* chosen = choose_for(tag, *served.library);
  if (served.error) log_warning(describe(*served.error));
  return chosen;
}

CULOAD_API result<loaded_library> load_tag(const tag_info& tag, library_slot& slot) {
  if (const loaded_library* known = slot.load(std::memory_order_acquire)) return *known;
  const result<const loaded_library*> chosen = library_for_calls(item_of(tag, {}, false));
  if (!chosen) return chosen.forward();
  slot.store(*chosen, std::memory_order_release);
  return **chosen;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
