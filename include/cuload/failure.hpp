#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine.hpp"
#include "records.hpp"

CULOAD_BEGIN

/// All that is known of one failure. A `result` returns it, and every exception carries it.
struct failure {
  /// Which exception it becomes: error, load_error, symbol_error, status_error or init_error.
  enum class category { other, load, symbol, status, init };

  category kind = category::other;
  /// "not_found", the name of a `reason` or a `cause`, "status", or "invalid_request".
  std::string cause;
  std::string message;  ///< The whole text, for people.

  // Of a failed search or load.
  int cuda = 0;  ///< The major that was searched for; 0 if none was settled.
  std::vector<rejection> rejected;
  std::vector<searched_place> searched;
  std::vector<std::string> warnings;

  // Of a failed call.
  std::string call;  ///< The function or symbol, where known.
  int status = 0;
  std::string status_name;
  std::optional<memory_state> memory;          ///< For a failed create or allocation.
  std::optional<cuload::diagnosis> diagnosis;  ///< For a failed create.

  /// As on an exception.
  [[nodiscard]] const char* what() const noexcept { return message.c_str(); }
};

CULOAD_END
