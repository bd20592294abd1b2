// The last error of a call that may not throw, even where no message can be allocated.
#pragma once

#include <exception>

#include "last_error.hpp"

CULOAD_BEGIN_DETAIL

/// Runs `work`. If that throws, sets the thread's last error and returns `on_failure`.
template <class Result, class Work>
CULOAD_THROWS Result without_throwing([[maybe_unused]] Result on_failure, Work work) {
#if CULOAD_EXCEPTIONS
  try {
    return work();
  } catch (const std::exception&) {
    // Callbacks are guarded, so only the standard library's allocations throw.
    last_error& own = this_thread_error();
    own.message = "cuload is out of host memory";
    own.cause = "host_memory";
    return on_failure;
  }
#else
  return work();
#endif
}

CULOAD_END_DETAIL
