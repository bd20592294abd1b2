#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "errors.hpp"

CULOAD_BEGIN

template <class T>
class result;

/// What a `try_` function returns when it has no value to give: success, or a failure.
template <>
class [[nodiscard]] result<void> {
 public:
  result() = default;
  result(std::shared_ptr<const failure> data) : failure_(std::move(data)) {}

  [[nodiscard]] bool has_value() const noexcept { return !failure_; }
  explicit operator bool() const noexcept { return has_value(); }

  /// The failure. Only for a result that has no value. A temporary gives a copy, which cannot
  /// dangle.
  [[nodiscard]] const failure& error() const& noexcept { return *failure_; }
  [[nodiscard]] failure error() const&& { return *failure_; }

  /// Throws the failure's exception, if there is one. Without exceptions, prints it and aborts.
  CULOAD_THROWS void value() const {
    if (failure_) detail::raise(failure_);
  }

  /// The failure, to return as a result of another type.
  [[nodiscard]] std::shared_ptr<const failure> forward() const noexcept { return failure_; }

 private:
  std::shared_ptr<const failure> failure_;
};

/// What a `try_` function returns: a value, or a failure.
template <class T>
class [[nodiscard]] result : private result<void> {
 public:
  result(T value) : value_(std::move(value)) {}
  result(std::shared_ptr<const failure> data) : result<void>(std::move(data)) {}

  using result<void>::has_value;
  using result<void>::operator bool;
  using result<void>::error;
  using result<void>::forward;

  /// The value; or throws as `result<void>::value` does.
  [[nodiscard]] CULOAD_THROWS const T& value() const& {
    result<void>::value();
    return *value_;
  }
  [[nodiscard]] CULOAD_THROWS T& value() & {
    result<void>::value();
    return *value_;
  }
  CULOAD_THROWS T value() && {
    result<void>::value();
    return std::move(*value_);
  }

  /// Only for a result that has a value.
  T& operator*() & noexcept { return *value_; }
  const T& operator*() const& noexcept { return *value_; }
  T operator*() && { return std::move(*value_); }
  T* operator->() noexcept { return &*value_; }
  const T* operator->() const noexcept { return &*value_; }

 private:
  std::optional<T> value_;
};

CULOAD_END
