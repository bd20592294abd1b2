// Sequences in the current arena. What does not depend on the type of an item is compiled once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

#include "arena.hpp"

CULOAD_BEGIN_DETAIL

/// A view of items that stay as they are, as std::span<const T>.
template <class T>
class span {
 public:
  constexpr span() = default;
  constexpr span(const T* items, std::size_t size) : items_(items), size_(size) {}
  template <std::size_t Size>
  constexpr span(const T (&items)[Size]) : items_(items), size_(Size) {}

  [[nodiscard]] constexpr const T* begin() const { return items_; }
  [[nodiscard]] constexpr const T* end() const { return items_ + size_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  constexpr const T& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] constexpr const T& front() const { return *items_; }

  bool operator==(span other) const {
    if (size_ != other.size_) return false;
    for (std::size_t index = 0; index < size_; ++index) {
      if (items_[index] != other[index]) return false;
    }
    return true;
  }

 private:
  const T* items_ = nullptr;
  std::size_t size_ = 0;
};

/// The part of `vector` that is the same for every type. It moves items by copying their bytes.
class vector_base {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }
  void pop_back() { --size_; }

  /// Drops the items from `count` on.
  void truncate(std::size_t count) {
    if (count < size_) size_ = static_cast<std::uint32_t>(count);
  }

 protected:
  /// Returns the room for `count` more items at the end.
  CULOAD_DETAIL_NOINLINE void* extend(std::size_t count, std::size_t item_size) {
    const std::size_t used = size_ * item_size;
    if (count > capacity_ - size_) grow(count, item_size);
    size_ += static_cast<std::uint32_t>(count);
    return static_cast<char*>(items_) + used;
  }

  /// `items` may be this vector's own, since the old memory stays in the arena.
  CULOAD_DETAIL_NOINLINE void append_bytes(const void* items, std::size_t count,
                                           std::size_t item_size) {
    if (count != 0) std::memcpy(extend(count, item_size), items, count * item_size);
  }

  CULOAD_DETAIL_NOINLINE void insert_bytes(std::size_t index, const void* item,
                                           std::size_t item_size) {
    extend(1, item_size);
    char* place = static_cast<char*>(items_) + index * item_size;
    std::memmove(place + item_size, place, (size_ - 1 - index) * item_size);
    std::memcpy(place, item, item_size);
  }

  CULOAD_DETAIL_NOINLINE void erase_bytes(std::size_t index, std::size_t item_size) {
    char* place = static_cast<char*>(items_) + index * item_size;
    std::memmove(place, place + item_size, (--size_ - index) * item_size);
  }

  void* items_ = nullptr;

 private:
  void grow(std::size_t count, std::size_t item_size) {
    const std::size_t needed = size_ + count;
    // base/limits.hpp keeps all that is read far below this. No allocator has SIZE_MAX / 2 bytes.
    if (needed > UINT32_MAX / 2) allocate(SIZE_MAX / 2);
    if (current_arena()->resize(items_, capacity_ * item_size, needed * item_size)) {
      capacity_ = static_cast<std::uint32_t>(needed);
      return;
    }
    const std::size_t capacity = count > size_ ? needed : 2 * std::size_t{size_};
    void* larger = allocate(capacity * item_size);
    if (size_ != 0) std::memcpy(larger, items_, size_ * item_size);
    items_ = larger;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }

  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
};

/// As std::vector. One that has been moved from may only be assigned to.
template <class T>
class vector : public vector_base {
 public:
  vector() = default;
  vector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  vector(span<T> items) { append(items); }
  vector(const vector& other) : vector_base() { append(other); }
  vector(vector&&) noexcept = default;
  // NOLINTNEXTLINE(cert-oop54-cpp): it copies first
  vector& operator=(const vector& other) { return *this = vector(other); }
  vector& operator=(vector&&) noexcept = default;
  ~vector() = default;

  operator span<T>() const { return {begin(), size()}; }
  bool operator==(span<T> other) const { return other == *this; }

  [[nodiscard]] T* begin() { return static_cast<T*>(items_); }
  [[nodiscard]] const T* begin() const { return static_cast<const T*>(items_); }
  [[nodiscard]] T* end() { return begin() + size(); }
  [[nodiscard]] const T* end() const { return begin() + size(); }
  T& operator[](std::size_t index) { return begin()[index]; }
  const T& operator[](std::size_t index) const { return begin()[index]; }
  [[nodiscard]] T& front() { return *begin(); }
  [[nodiscard]] const T& front() const { return *begin(); }
  [[nodiscard]] T& back() { return end()[-1]; }
  [[nodiscard]] const T& back() const { return end()[-1]; }

  void push_back(const T& item) {
    static_assert(fits_arena<T>);
    if constexpr (std::is_trivially_copyable_v<T>) {
      append_bytes(&item, 1, item_size);
    } else {
      push_back(T(item));
    }
  }

  void push_back(T&& item) {
    static_assert(fits_arena<T>);
    append_bytes(&item, 1, item_size);
  }

  void insert(std::size_t index, T item) { insert_bytes(index, &item, item_size); }
  void prepend(T item) { insert_bytes(0, &item, item_size); }
  void erase(const T* item) { erase_bytes(static_cast<std::size_t>(item - begin()), item_size); }

  void append(span<T> items) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      append_bytes(items.begin(), items.size(), item_size);
    } else {
      for (const T& item : items) push_back(item);
    }
  }

  void resize(std::size_t count, const T& filling = T()) {
    truncate(count);
    const std::size_t before = size();
    extend(count - before, item_size);
    for (std::size_t index = before; index < count; ++index) new (begin() + index) T(filling);
  }

  template <class Predicate>
  void remove_if(Predicate is_unwanted) {
    std::size_t kept = 0;
    for (T& item : *this) {
      if (!is_unwanted(item)) (*this)[kept++] = std::move(item);
    }
    truncate(kept);
  }

 private:
  static constexpr std::size_t item_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)
};

CULOAD_END_DETAIL
