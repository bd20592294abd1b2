// A hash table from names to values, for results that are worked out once.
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

  /// The index of the slot that has `name`, or of the empty one where it would go. It probes
  /// linearly, so there must be an empty slot.
  [[nodiscard]] std::size_t position(string_view name) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = std::hash<string_view>{}(name)&mask;
    while (slots_[index] && slots_[index]->name != name) index = (index + 1) & mask;
    return index;
  }

  /// The slot of `name`, with room to fill it.
  named*& slot(string_view name) {
    if (count_ >= slots_.size() / 2) grow();
    return slots_[position(name)];
  }

  void grow() {
    constexpr std::size_t first_size = 16;
    constexpr std::size_t growth = 4;
    const std::size_t size = (std::max)(slots_.size() * growth, first_size);
    const std::vector<named*> old_slots = std::exchange(slots_, std::vector<named*>(size));
    for (named* item : old_slots) {
      if (item) slots_[position(item->name)] = item;
    }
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
    const bool added = found == nullptr;
    if (added) {
      found = new entry{{std::string(name)}, T(std::forward<Arguments>(arguments)...)};
      ++count_;
    }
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
    if (slots_.empty()) return nullptr;
    named* found = slots_[position(name)];
    if (!found) return nullptr;
    return &static_cast<entry*>(found)->value;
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

/// Keeps one copy of each text.
class string_pool {
 public:
  /// Views of the pool's copies, with no text twice.
  std::vector<string_view> distinct(std::vector<string_view> texts) {
    ++calls_;
    std::size_t count = 0;
    for (const string_view text : texts) {
      pooled& known = texts_.of(text, [&](pooled& added) { added.text = text; });
      if (std::exchange(known.last_call, calls_) != calls_) texts[count++] = known.text;
    }
    texts.resize(count);
    return texts;
  }

 private:
  struct pooled {
    std::string text;
    std::size_t last_call = 0;
  };
  memo<pooled> texts_;
  std::size_t calls_ = 0;
};

CULOAD_END_DETAIL
