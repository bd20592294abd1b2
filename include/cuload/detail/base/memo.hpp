// A hash table from names to values, for results that are worked out once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "text.hpp"

CULOAD_BEGIN_DETAIL

/// The part of `memo` that is the same for every type.
class name_table {
 public:
  [[nodiscard]] std::size_t size() const { return count_; }

  /// Earlier values stay where they are, until their arena ends.
  void clear() { *this = {}; }

 protected:
  struct named {
    string name;
    std::size_t hash;
    void* value;  // null until it is made
  };

  /// Null if there is none.
  [[nodiscard]] CULOAD_DETAIL_NOINLINE void* value_of(string_view name) const {
    const named* found = slots_.empty() ? nullptr : slots_[position(name, hash_of(name))];
    return found ? found->value : nullptr;
  }

  /// Where the value of `name` is, or is to go.
  CULOAD_DETAIL_NOINLINE void*& place_of(string_view name) {
    if (count_ >= slots_.size() / 2) grow();
    const std::size_t hash = hash_of(name);
    named*& slot = slots_[position(name, hash)];
    if (!slot) {
      slot = make<named>(named{name, hash, nullptr});
      ++count_;
    }
    return slot->value;
  }

 private:
  static std::size_t hash_of(string_view name) { return std::hash<string_view>{}(name); }

  /// The index of the slot that has `name`, or of the empty one where it would go. It probes
  /// linearly, so there must be an empty slot.
  [[nodiscard]] std::size_t position(string_view name, std::size_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = hash & mask;
    while (slots_[index] && (slots_[index]->hash != hash || slots_[index]->name != name)) {
      index = (index + 1) & mask;
    }
    return index;
  }

  void grow() {
    constexpr std::size_t first_size = 16;
    constexpr std::size_t growth = 4;
    vector<named*> larger;
    larger.resize((std::max)(slots_.size() * growth, first_size));
    for (named* item : std::exchange(slots_, std::move(larger))) {
      if (item) slots_[position(item->name, item->hash)] = item;
    }
  }

  vector<named*> slots_;  // a power of two, and at least half of them null
  std::size_t count_ = 0;
};

/// Values by name, in the current arena. Each keeps its address.
template <class T>
class memo : public name_table {
 public:
  struct lookup {
    T& value;
    bool added;
  };

  memo() = default;
  memo(const memo&) = delete;
  memo& operator=(const memo&) = delete;
  memo(memo&&) noexcept = default;
  memo& operator=(memo&&) noexcept = default;

  /// The value of that name, made from `arguments` if there is none yet.
  template <class... Arguments>
  lookup get(string_view name, Arguments&&... arguments) {
    void*& value = place_of(name);
    const bool added = value == nullptr;
    if (added) value = make<T>(std::forward<Arguments>(arguments)...);
    return {*static_cast<T*>(value), added};
  }

  /// The value of that name, which `fill` works out the first time.
  template <class Fill>
  T& of(string_view name, Fill fill) {
    const lookup found = get(name);
    if (found.added) fill(found.value);
    return found.value;
  }

  /// Null if there is none.
  [[nodiscard]] T* find(string_view name) const { return static_cast<T*>(value_of(name)); }
};

/// Keeps one copy of each text.
class string_pool {
 public:
  /// The entries of a search path, each once, as the pool's copies.
  strings distinct(string_view list, string_view separators) {
    ++calls_;
    strings& entries = gathered_;
    entries.clear();
    for_each_entry(list, separators, [&](string_view text) {
      pooled& known = texts_.of(text, [&](pooled& added) { added.text = text; });
      if (std::exchange(known.last_call, calls_) != calls_) entries.push_back(known.text);
    });
    return entries;
  }

 private:
  struct pooled {
    string text;
    std::size_t last_call = 0;
  };

  memo<pooled> texts_;
  strings gathered_;  // kept, so that each result is a copy of just the right size
  std::size_t calls_ = 0;
};

CULOAD_END_DETAIL
