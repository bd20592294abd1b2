// dl_iterate_phdr, made safe beside fork. It holds a lock that glibc does not reset in a forked
// child, whose next dlopen would hang. So a fork and a walk wait for each other.
#pragma once
#ifndef _WIN32

#include <atomic>
#include <cstddef>
#include <cstring>

#include <cuload/detail/os/threads.hpp>

#include "api.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

inline std::atomic<int> threads_walking{0};
inline std::atomic<int> threads_forking{0};
inline std::atomic<bool> watching_forks{false};

/// Gives up after about a second, since a program's own fork handler may start a walk.
inline void wait_for_none(const std::atomic<int>& threads) {
  constexpr int most_naps = 2000;
  constexpr unsigned nap_microseconds = 500;
  for (int nap = 0; nap < most_naps && threads.load() != 0; ++nap) libc::usleep(nap_microseconds);
}

inline void before_fork() {
  ++threads_forking;
  wait_for_none(threads_walking);
}

inline void after_fork_in_parent() { --threads_forking; }

inline void after_fork_in_child() {
  threads_walking = 0;
  threads_forking = 0;
}

/// Counts this thread as walking, and steps aside for any fork that is under way.
inline void begin_walk() {
  if (!watching_forks.exchange(true)) {
    at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
  }
  constexpr int most_waits = 3;
  ++threads_walking;
  for (int waits = 0; waits < most_waits && threads_forking.load() != 0; ++waits) {
    --threads_walking;
    wait_for_none(threads_forking);
    ++threads_walking;
  }
}

enum class walk_step { go_on, stop };

/// Calls `visit(const module_info&)` for each loaded module, in load order, until it says to stop.
template <class Visit>
void walk_modules(Visit visit) {
  const auto callback = [](void* module, std::size_t, void* data) {
    module_info info = {};
    std::memcpy(&info, module, sizeof info);
    return (*static_cast<Visit*>(data))(info) == walk_step::stop ? 1 : 0;
  };
  // `visit` may throw std::bad_alloc, and a walk that never ended would stall every later fork.
  struct walk_end {
    ~walk_end() { --threads_walking; }
  };
  begin_walk();
  const walk_end at_return;
  libc::dl_iterate_phdr(callback, &visit);
}

}  // namespace os
CULOAD_END_DETAIL

#endif
