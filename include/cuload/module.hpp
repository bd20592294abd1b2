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
CULOAD_API result<loaded_set> preload_here(const std::string& binary);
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

/// Ends each of this module's later messages with `text`, such as its version and where to report
/// a bug. Empty text removes the note. It never fails.
CULOAD_API void set_error_note(std::string_view text);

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
/// Fails with `load_error`.
CULOAD_HIDDEN inline result<loaded_set> try_preload_for(const detail::path_text& path) {
  return detail::preload_here(path.text);
}

CULOAD_HIDDEN CULOAD_THROWS inline loaded_set preload_for(const detail::path_text& path) {
  return try_preload_for(path).value();
}

/// The same, where `more` adds to that, or states the CUDA release.
CULOAD_HIDDEN inline result<loaded_set> try_preload_for(const detail::path_text& path,
                                                        request more) {
  return try_load(more.for_binary(path));
}

CULOAD_HIDDEN CULOAD_THROWS inline loaded_set preload_for(const detail::path_text& path,
                                                          request more) {
  return try_preload_for(path, std::move(more)).value();
}

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/module/loading.hpp"
#include "detail/preload/needs.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API std::string printable(std::string_view text) {
  const detail::arena_scope scope;
  return detail::printable(text);
}

CULOAD_API void set_error_note(std::string_view text) {
  detail::error_notes.add(detail::lasting(text));
}

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_API result<void> set_paths(const search_path& paths) {
  if (replace_configuration(paths)) return {};
  const arena_scope scope;
  return invalid_request(
      problem(problem_kind::configured_too_late)
          .saying("the search path cannot change after this module's first load. Call "
                  "cuload::configure, or its C counterparts, earlier; or use a cuload::resolver"));
}

CULOAD_API result<void> set_range(const tag_info& tag, std::string_view constraint) {
  const arena_scope scope;
  if (const maybe_problem error = accept_range(tag, constraint)) return invalid_request(*error);
  return {};
}

CULOAD_API void store_logger(logger callback) { loggers.add(std::move(callback)); }

CULOAD_API result<loaded_set> load_here(const request& asked) {
  const arena_scope scope;
  return to_loaded_set(load_query(to_query(access::data(asked))));
}

CULOAD_API result<loaded_set> preload_here(const std::string& binary) {
  const arena_scope scope;
  return to_loaded_set(load_query(query_for_binary(binary)));
}

CULOAD_API result<loaded_library> load_tag(const tag_info& tag, library_slot& slot) {
  if (const loaded_library* known = slot.load(std::memory_order_acquire)) return *known;
  const arena_scope scope;
  const result<const loaded_library*> chosen = library_for_calls(item_of_tag(tag));
  if (!chosen) return chosen.forward();
  slot.store(*chosen, std::memory_order_release);
  return **chosen;
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
