// The callbacks of a module. `set_memory_hooks`, in handle.hpp, and `set_logger`, in module.hpp,
// install them.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "machine.hpp"
#include "records.hpp"

CULOAD_BEGIN

/// How a framework's allocator takes part in a failure. Either may be empty. They run on the thread
/// that failed, with no lock held. What one throws is dropped.
struct memory_hooks {
  /// Its figures for the report, such as {"reserved", 2953130803}.
  std::function<std::vector<memory_figure>()> report;
  /// Frees its cache. It runs when memory is the cause of a failed create, or a suspect, and the
  /// create is then tried once more.
  std::function<void()> release;
};

enum class log_level {
  info,     ///< A library has been loaded.
  warning,  ///< As in `loaded_set::warnings`.
  error,    ///< A link stub has returned an error status: it could not be bound, or its create
            ///< failed.
};

struct log_record {
  log_level level = log_level::info;
  std::string message;
  const library_info* library = nullptr;  ///< The one that has been loaded; otherwise null.
};

/// Runs on the thread that loads, with no lock held, so it may run on several at once. It may call
/// cuload and the loaded libraries. What it throws is dropped.
using logger = std::function<void(const log_record&)>;

CULOAD_END
CULOAD_BEGIN_DETAIL

/// Makes a callback drop what it throws: its own error must not hide what cuload has to say. The
/// catch is in the caller's file, because the core may be compiled without exceptions.
template <class Result, class... Arguments>
CULOAD_THROWS void drop_exceptions([[maybe_unused]] std::function<Result(Arguments...)>& callback) {
#if CULOAD_EXCEPTIONS
  if (!callback) return;
  callback = [inner = std::move(callback)](Arguments... arguments) -> Result {
    try {
      return inner(arguments...);
    } catch (...) {
      if (!std::current_exception()) throw;  // the thread is being cancelled
      return Result();
    }
  };
#endif
}

CULOAD_END_DETAIL
