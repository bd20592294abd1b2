// The state of one module: an executable or a shared library.
//
// There is no lock and no once-guard. One that is held across the system loader deadlocks against a
// plug-in's constructor, and one that is held at fork stays locked in the child. Each value is
// built first and then published by compare-and-swap. None is ever freed: other threads, and static
// destructors, may still be reading it.
#pragma once

#include <atomic>
#include <utility>

#include <cuload/config.hpp>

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
    auto* added = new node{std::move(value), expected};
    if (head_.compare_exchange_strong(expected, added, std::memory_order_acq_rel)) return true;
    delete added;
    return false;
  }

 private:
  std::atomic<const node*> head_{nullptr};
};

CULOAD_END_DETAIL
