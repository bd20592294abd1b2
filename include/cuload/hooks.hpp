// How a framework takes part in a diagnosis. `set_memory_hooks`, in handle.hpp, installs these.
#pragma once

#include <functional>
#include <vector>

#include "machine.hpp"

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

CULOAD_END
