// What cuload needs of threads. <thread> is slow to include, and needs -pthread on an old glibc.
#pragma once

#include <cuload/config.hpp>

#ifdef _WIN32
#include "win32_api.hpp"
#else
#include <pthread.h>
#include <unistd.h>
#endif

CULOAD_BEGIN_DETAIL
namespace os {

#ifdef _WIN32

inline void sleep_milliseconds(unsigned count) { ::Sleep(count); }

/// Windows does not cancel threads.
struct [[maybe_unused]] cancellation_guard {};

#else

inline void sleep_milliseconds(unsigned count) { ::usleep(count * 1000); }

/// Puts off pthread_cancel for as long as it lives. Cancelling a thread inside dlopen leaves the
/// loader locked, and code that is built without exceptions would leak all that it has open.
class cancellation_guard {
 public:
  cancellation_guard() { ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier_state_); }
  cancellation_guard(const cancellation_guard&) = delete;
  cancellation_guard& operator=(const cancellation_guard&) = delete;
  ~cancellation_guard() { ::pthread_setcancelstate(earlier_state_, nullptr); }

 private:
  int earlier_state_ = PTHREAD_CANCEL_ENABLE;
};

#endif

}  // namespace os
CULOAD_END_DETAIL
