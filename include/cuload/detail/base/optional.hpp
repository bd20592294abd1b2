// As std::optional, for a type with no destructor. That one is eight class templates for each type.
#pragma once

#include <optional>
#include <utility>

#include "arena.hpp"

CULOAD_BEGIN_DETAIL

template <class T>
class optional {
 public:
  constexpr optional() : nothing_() {}
  constexpr optional(std::nullopt_t /*none*/) : nothing_() {}
  constexpr optional(T value) : value_(std::move(value)), has_value_(true) {}

  [[nodiscard]] constexpr bool has_value() const { return has_value_; }
  constexpr explicit operator bool() const { return has_value_; }

  constexpr T& operator*() { return value_; }
  constexpr const T& operator*() const { return value_; }
  constexpr T* operator->() { return &value_; }
  constexpr const T* operator->() const { return &value_; }

  [[nodiscard]] constexpr T value_or(const T& other) const { return has_value_ ? value_ : other; }

  constexpr bool operator==(const T& other) const { return has_value_ && value_ == other; }
  constexpr bool operator!=(const T& other) const { return !(*this == other); }

  T& emplace(T value = T()) {
    *this = std::move(value);
    return value_;
  }

  void reset() { has_value_ = false; }

 private:
  static_assert(fits_arena<T>);

  union {
    char nothing_;
    T value_;
  };
  bool has_value_ = false;
};

CULOAD_END_DETAIL
