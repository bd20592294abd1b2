// Loading on this module's search path. A module is an executable or a shared library; each has its
// own configuration. Any thread may call these, and a failure is never remembered.
#pragma once

#include <atomic>

#include "resolver.hpp"

CULOAD_BEGIN_DETAIL

using library_slot = std::atomic<const loaded_library*>;

CULOAD_API result<void> set_paths(const search_path& paths);
CULOAD_API result<loaded_set> load_here(const request& asked);
/// Fills `slot` unless another thread has.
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

/// Resolves a request and loads it. Fails as `basic_resolver` does.
CULOAD_HIDDEN inline result<loaded_set> try_load(const request& asked) {
  return detail::load_here(asked);
}
CULOAD_HIDDEN CULOAD_THROWS inline loaded_set load(const request& asked) {
  return try_load(asked).value();
}

/// Loads the library of a tag, once. Fails with `load_error`.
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

#if CULOAD_DEFINITIONS

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API std::string printable(std::string_view text) { return detail::printable(text); }

CULOAD_END
CULOAD_BEGIN_DETAIL

CULOAD_API result<void> set_paths(const search_path& paths) {
  if (replace_configuration(paths)) return {};
  return invalid_request(problem(problem_kind::configured_too_late));
}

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

CULOAD_API result<loaded_library> load_tag(const tag_info& tag, library_slot& slot) {
  const loaded_library* known = slot.load(std::memory_order_acquire);
  if (known) return *known;
  request asked;
  access::data(asked).items.push_back(item_of(tag, {}, /*optional=*/false));
  const result<loaded_set> loaded = load_here(asked);
  if (!loaded) return loaded.forward();
  result<loaded_library> member = member_of(*loaded, tag);
  if (!member) return member;
  auto own = std::make_unique<const loaded_library>(*member);
  if (!slot.compare_exchange_strong(known, own.get(), std::memory_order_acq_rel)) return *known;
  return *own.release();
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
