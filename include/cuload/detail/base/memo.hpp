// What a search has worked out, by name.
#pragma once

#include <utility>

#include "text.hpp"

CULOAD_BEGIN_DETAIL

/// The part of `memo` that is the same for every type. A std::unordered_map for each type would be
/// a quarter of the time that it takes to compile cuload.
class name_table {
 protected:
  struct named {
    std::string name;
  };

  /// Where `name` is, or would go.
  [[nodiscard]] std::size_t position(string_view name) const {
    std::size_t at = std::hash<string_view>{}(name);
    while (at &= slots_.size() - 1, slots_[at] && slots_[at]->name != name) ++at;
    return at;
  }

  /// The slot of `name`, with room to fill it.
  named*& slot(string_view name) {
    if (count_ >= slots_.size() / 2) {
      const std::size_t size = (std::max<std::size_t>)(slots_.size() * 4, 16);
      for (named* item : std::exchange(slots_, std::vector<named*>(size))) {
        if (item) slots_[position(item->name)] = item;
      }
    }
    return slots_[position(name)];
  }

  std::vector<named*> slots_;  // a power of two, and at least half of them null
  std::size_t count_ = 0;
};

/// Values by name. Each keeps its address until `clear`.
template <class T>
class memo : name_table {
 public:
  struct lookup {
    T& value;
    bool added;
  };

  memo() = default;
  memo(const memo&) = delete;
  memo& operator=(const memo&) = delete;
  ~memo() { clear(); }

  /// The value of that name, made from `arguments` if there is none yet.
  template <class... Arguments>
  lookup get(string_view name, Arguments&&... arguments) {
    named*& found = slot(name);
    const bool added = !found;
    if (added) found = new entry{{std::string(name)}, T(std::forward<Arguments>(arguments)...)};
    count_ += added ? 1 : 0;
    return {static_cast<entry*>(found)->value, added};
  }

  /// The value of that name, which `fill` works out the first time.
  template <class Fill>
  T& of(string_view name, Fill fill) {
    const lookup found = get(name);
    if (found.added) fill(found.value);
    return found.value;
  }

  /// Null if there is none.
  [[nodiscard]] T* find(string_view name) const {
    named* found = slots_.empty() ? nullptr : slots_[position(name)];
    return found ? &static_cast<entry*>(found)->value : nullptr;
  }

  [[nodiscard]] std::size_t size() const { return count_; }

  void clear() {
    for (named* item : slots_) delete static_cast<entry*>(item);
    slots_.clear();
    count_ = 0;
  }

 private:
  struct entry : named {
    T value;
  };
};

CULOAD_END_DETAIL
