// The exceptions. They are visible across modules, and copying one never throws.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "failure.hpp"

CULOAD_BEGIN

/// The base of every exception here, and the type for a request that makes no sense.
class CULOAD_VISIBLE error : public std::runtime_error {
 public:
  explicit error(std::shared_ptr<const failure> data)
      : std::runtime_error(data->message), data_(std::move(data)) {}
  [[nodiscard]] const failure& details() const noexcept { return *data_; }

 private:
  std::shared_ptr<const failure> data_;
};

/// No compatible set of libraries was found, or it could not be loaded.
class CULOAD_VISIBLE load_error : public error {
 public:
  using error::error;
  /// "not_found", or the name of a `reason`.
  [[nodiscard]] const std::string& cause() const noexcept { return details().cause; }
  [[nodiscard]] const std::vector<rejection>& rejected() const noexcept {
    return details().rejected;
  }
};

/// The loaded library lacks a function.
class CULOAD_VISIBLE symbol_error : public error {
 public:
  using error::error;
  [[nodiscard]] const std::string& symbol() const noexcept { return details().call; }
};

/// `check` was given a status other than success.
class CULOAD_VISIBLE status_error : public error {
 public:
  using error::error;
  [[nodiscard]] int status() const noexcept { return details().status; }
  [[nodiscard]] const std::string& status_name() const noexcept { return details().status_name; }
  /// Present for a failed allocation, and wherever `diagnosis` is.
  [[nodiscard]] const std::optional<memory_state>& memory() const noexcept {
    return details().memory;
  }
  /// Present for a status that a failed create gives, such as "not initialized".
  [[nodiscard]] const std::optional<cuload::diagnosis>& diagnosis() const noexcept {
    return details().diagnosis;
  }
};

/// A handle could not be created.
class CULOAD_VISIBLE init_error : public error {
 public:
  using error::error;
  [[nodiscard]] cuload::cause cause() const noexcept { return diagnosis().cause; }
  [[nodiscard]] const std::string& call() const noexcept { return details().call; }
  [[nodiscard]] int status() const noexcept { return details().status; }
  [[nodiscard]] const std::string& status_name() const noexcept { return details().status_name; }
  [[nodiscard]] const memory_state& memory() const noexcept { return *details().memory; }
  [[nodiscard]] const cuload::diagnosis& diagnosis() const noexcept { return *details().diagnosis; }
};

CULOAD_END
CULOAD_BEGIN_DETAIL

[[noreturn]] CULOAD_COLD inline void print_and_abort(const failure& data) {
  static_cast<void>(std::fprintf(stderr, "cuload: %s\n", data.message.c_str()));
  std::abort();
}

[[noreturn]] CULOAD_THROWS CULOAD_COLD inline void raise(
    const std::shared_ptr<const failure>& data) {
#if CULOAD_EXCEPTIONS
  switch (data->kind) {
    case failure::category::load: throw load_error(data);
    case failure::category::symbol: throw symbol_error(data);
    case failure::category::status: throw status_error(data);
    case failure::category::init: throw init_error(data);
    case failure::category::other: break;
  }
  throw error(data);
#else
  print_and_abort(*data);
#endif
}

CULOAD_END_DETAIL
