// The state of one module: an executable or a shared library.
//
// There is no lock and no once-guard. One that is held across the system loader deadlocks against a
// plug-in's constructor, and one that is held at fork stays locked in the child. Each value is
// built first and then published by compare-and-swap. None is ever freed: other threads, and static
// destructors, may still be reading it.
#pragma once

#include <atomic>
#include <cuload/detail/files/snapshot.hpp>
#include <cuload/library.hpp>
#include <cuload/system_loader.hpp>

#include "load_outcome.hpp"

CULOAD_BEGIN_DETAIL

/// A list that only grows, newest first.
template <class T>
class published {
 public:
  struct node {
    T value;
    const node* next;
  };

  [[nodiscard]] const node* first() const { return head_.load(std::memory_order_acquire); }

  const node& add(T value) {
    auto* added = new node{std::move(value), first()};
    while (!head_.compare_exchange_weak(added->next, added, std::memory_order_acq_rel)) {
    }
    return *added;
  }

  /// Adds `value` only if the list still starts at `expected`.
  bool add_if_first_is(const node* expected, T value) {
    auto added = std::unique_ptr<node>(new node{std::move(value), expected});
    if (!head_.compare_exchange_strong(expected, added.get(), std::memory_order_acq_rel))
      return false;
    static_cast<void>(added.release());  // the list has it now
    return true;
  }

 private:
  std::atomic<const node*> head_{nullptr};
};

struct configuration {
  search_path paths;
  bool sealed;  // something has been loaded through it
};

inline published<configuration> configurations;
inline published<loaded_library> loaded_libraries;

inline search_path configured_paths() {
  const auto* current = configurations.first();
  return current ? current->value.paths : search_path::defaults();
}

/// Fails once the configuration is sealed.
inline bool replace_configuration(const search_path& paths) {
  for (;;) {
    const auto* current = configurations.first();
    if (current && current->value.sealed) return false;
    if (configurations.add_if_first_is(current, {paths, /*sealed=*/false})) return true;
  }
}

/// Seals whichever configuration is current: another thread may have set one during the load.
inline void seal_configuration() {
  for (;;) {
    const auto* current = configurations.first();
    if (current && current->value.sealed) return;
    if (configurations.add_if_first_is(current, {configured_paths(), /*sealed=*/true})) return;
  }
}

inline process_view view_of(const loader_functions& loader) {
  process_view view = {loader.mapped(), {}};
  for (const auto* node = loaded_libraries.first(); node; node = node->next) {
    view.confirmed.push_back(node->value.info());
  }
  return view;
}

inline bool is_recorded(const void* handle) {
  for (const auto* node = loaded_libraries.first(); node; node = node->next) {
    if (access::data(node->value)->handle == handle) return true;
  }
  return false;
}

/// What the libraries of a load share, but for its warnings, which the caller puts into words.
inline std::shared_ptr<load_summary> summary_of(const resolution& plan, const load_outcome& load,
                                                const loader_functions& loader) {
  return std::make_shared<load_summary>(
      load_summary{load.cuda, {}, plan.paths, loader.find_symbol, plan.lenient, plan.components});
}

/// Records each library that was opened, and returns those that may be used. A refused one is
/// recorded too: it stays loaded, and later searches must know its version.
inline std::vector<loaded_library> record_libraries(
    const load_outcome& load, const std::shared_ptr<const load_summary>& summary) {
  std::vector<loaded_library> usable;
  for (const loading_file& file : load.files) {
    if (!file.handle) continue;
    const auto library = access::make<loaded_library>(
        std::make_shared<library_record>(library_record{file.info, file.handle, summary}));
    if (!is_recorded(file.handle)) loaded_libraries.add(library);
    if (!file.is_refused) usable.push_back(library);
  }
  return usable;
}

CULOAD_END_DETAIL
