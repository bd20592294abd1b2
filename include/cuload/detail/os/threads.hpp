// What cuload needs of threads. <thread> is slow to include, and needs -pthread on an old glibc.
#pragma once

#include <cuload/config.hpp>

#ifdef _WIN32
#include "windows/api.hpp"
#else
#include "posix/api.hpp"
#endif

CULOAD_BEGIN_DETAIL
namespace os {

#ifdef _WIN32

inline void sleep_milliseconds(unsigned count) { ::Sleep(count); }

/// Windows does not cancel threads.
struct [[maybe_unused]] cancellation_guard {};

#else

inline void sleep_milliseconds(unsigned count) { libc::usleep(count * 1000); }

/// Puts off pthread_cancel for as long as it lives. Cancelling a thread inside dlopen leaves the
/// loader locked, and code that is built without exceptions would leak all that it has open.
class cancellation_guard {
 public:
  cancellation_guard() { libc::set_cancel_state(libc::cancel_disable, &earlier_state_); }
  cancellation_guard(const cancellation_guard&) = delete;
  cancellation_guard& operator=(const cancellation_guard&) = delete;
  ~cancellation_guard() { libc::set_cancel_state(earlier_state_, nullptr); }

 private:
  int earlier_state_ = libc::cancel_enable;
};

using fork_handler = void (*)();

#ifdef __GLIBC__
// Before glibc 2.28, pthread_atfork needs -pthread. All that it does is to call this function of
// libc, which the Linux Standard Base specifies, with the C++ ABI's handle of the calling module.
CULOAD_VISIBLE int register_atfork(fork_handler before, fork_handler in_parent,
                                   fork_handler in_child, void* module) noexcept
    __asm__("__register_atfork");
extern CULOAD_HIDDEN void* this_module __asm__("__dso_handle");
#else
CULOAD_DETAIL_LIBC(int, pthread_atfork, pthread_atfork, fork_handler before, fork_handler in_parent,
                   fork_handler in_child);
#endif

/// As pthread_atfork. The handlers are removed when this module is unloaded.
inline void at_fork(fork_handler before, fork_handler in_parent, fork_handler in_child) {
#ifdef __GLIBC__
  register_atfork(before, in_parent, in_child, this_module);
#else
  os::pthread_atfork(before, in_parent, in_child);
#endif
}

#endif

}  // namespace os
CULOAD_END_DETAIL
