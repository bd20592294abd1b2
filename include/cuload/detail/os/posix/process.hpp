// The process and its environment, on POSIX.
#pragma once
#ifndef _WIN32

#include <atomic>
#include <memory>

#include <cuload/detail/os/threads.hpp>

#include "api.hpp"
#include "files.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// Enough for a file in /proc or /sys that contains one number or one name.
inline constexpr std::size_t one_value = 64;

/// Whether the process is set-uid, set-gid or has file capabilities.
inline bool is_privileged() { return libc::getauxval(libc::at_secure) != 0; }

inline bool is_root() { return libc::geteuid() == 0; }

inline std::uint32_t user_id() { return libc::geteuid(); }

/// Empty if there is no such file.
inline optional<std::uint32_t> file_owner(const string& path) {
  libc::file_status status = {};
  if (libc::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status.user;
}

/// The entries of a directory of the system, sorted; none if it cannot be listed.
inline strings names_in(const string& directory) {
  string_builder listed;
  list(directory, listed);
  strings names;
  for (const string_view name : split(listed.view(), {"\0", 1})) names.push_back(name);
  sort<is_less<string_view>>(names);
  return names;
}

/// A privileged process has no environment, as far as cuload goes.
inline optional<string> variable(const string& name) {
  if (is_privileged()) return std::nullopt;
  const char* value = std::getenv(name.c_str());
  if (!value) return std::nullopt;
  return string(value);
}

inline strings variable_names(string_view prefix) {
  strings names;
  for (char** entry = libc::environment; entry && *entry; ++entry) {
    if (starts_with(*entry, prefix)) names.push_back(text_before(*entry, '='));
  }
  return names;
}

inline std::uint32_t process_id() { return static_cast<std::uint32_t>(libc::getpid()); }

inline std::atomic<std::uint32_t> known_process_id{0};

inline void note_process_id() { known_process_id.store(process_id(), std::memory_order_relaxed); }

/// The same, with no system call after the first.
inline std::uint32_t cached_process_id() {
  if (known_process_id.load(std::memory_order_relaxed) == 0) {
    at_fork(nullptr, nullptr, note_process_id);
    note_process_id();
  }
  return known_process_id.load(std::memory_order_relaxed);
}

inline string process_name(std::uint32_t pid) {
  return trim(read_text(cat({"/proc/", pid, "/comm"}), one_value));
}

inline version kernel_module_version() {
  const version from_sys = leading_version(read_text("/sys/module/nvidia/version", one_value));
  if (from_sys.known()) return from_sys;
  // "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  575.57.08  Release Build ..."
  constexpr std::size_t one_line = 256;
  const string banner = read_text("/proc/driver/nvidia/version", one_line);
  for (const string_view word : split(text_before(banner, '\n'), " \t")) {
    const version parsed = version::parse(word);
    const bool has_minor = parsed[1] >= 0;
    if (has_minor) return parsed;
  }
  return {};
}

inline bool is_main_thread() { return libc::syscall(libc::sys_gettid) == libc::getpid(); }

// Two functions of the C++ ABI, under other names: <cxxabi.h> would take the global name `abi`.
// The first runs `callback(argument)` when this thread ends, and until then keeps the module that
// contains `address` loaded. The second sets the first of eight bytes to 1, atomically.
CULOAD_VISIBLE int at_thread_exit(void (*callback)(void*), void* argument, void* address) noexcept
    __asm__("__cxa_thread_atexit");
CULOAD_VISIBLE void set_guard(void* guard) noexcept __asm__("__cxa_guard_release");

struct exit_guard {
  alignas(std::uint64_t) std::atomic<bool> is_set{false};
  char rest[sizeof(std::uint64_t) - 1] = {};
};

inline std::atomic<exit_guard*> module_exit_guard{nullptr};

/// This module's flag for "exit has begun". It is on the heap, so that it outlives the module.
inline std::atomic<bool>& exit_flag() {
  exit_guard* known = module_exit_guard.load(std::memory_order_acquire);
  if (known) return known->is_set;
  auto own = std::make_unique<exit_guard>();
  if (!module_exit_guard.compare_exchange_strong(known, own.get())) return known->is_set;
  return own.release()->is_set;
}

/// If this is the main thread, has `exit_flag` set when it calls exit, ahead of every static
/// destructor and atexit function: the thread's own objects go first.
///
/// A thread_local object's destructor could do that, but it would stop this module from unloading;
/// or, before glibc 2.18, be called after it is unmapped. So the callback is the C++ runtime's.
inline void flag_exit_early() {
  static thread_local bool asked = false;
  if (asked) return;
  asked = true;
  if (is_main_thread()) at_thread_exit(set_guard, &exit_flag(), reinterpret_cast<void*>(set_guard));
}

}  // namespace os
CULOAD_END_DETAIL

#endif
