// The state of one module: an executable or a shared library.
//
// There is no lock and no once-guard. One held across the system loader deadlocks against a
// plug-in's constructor, and one held at fork is held in the child for ever. Each value is built
// first and then published by compare-and-swap, and none is ever freed: other threads, and static
// destructors, may still be reading it.
#pragma once

#include <atomic>

#include <cuload/library.hpp>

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

  const T& add(T value) {
    auto* made = new node{std::move(value), first()};
    while (!head_.compare_exchange_weak(made->next, made, std::memory_order_acq_rel)) {
    }
    return made->value;
  }

  /// Adds `value` only if the list still starts at `expected`.
  bool add_after(const node* expected, T value) {
    auto made = std::unique_ptr<node>(new node{std::move(value), expected});
    return head_.compare_exchange_strong(expected, made.get(), std::memory_order_acq_rel) &&
           made.release();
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
inline bool replace_configuration(const search_path& paths, bool seal) {
  for (;;) {
    const auto* current = configurations.first();
    if (current && current->value.sealed) return false;
    if (configurations.add_after(current, {paths, seal})) return true;
  }
}

CULOAD_END_DETAIL
