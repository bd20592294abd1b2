// What one module knows of its handles. As in load/state.hpp, there is no lock.
#pragma once

#include <atomic>
#include <cstdlib>
#include <cuload/detail/catalog/driver_name.hpp>
#include <cuload/detail/os/os.hpp>
#include <cuload/system_loader.hpp>

#include "nvidia_api.hpp"

CULOAD_BEGIN_DETAIL

inline std::atomic<std::size_t> live_handles{0};
inline std::atomic<unsigned> kinds_created{0};     // one bit for each kind of handle
inline std::atomic<void*> context_query{nullptr};  // cuCtxGetDevice

inline void note_exit() { os::exit_flag().store(true); }

/// Returns true once for each kind.
inline bool claim_first_of_kind(std::size_t kind) {
  const unsigned bit = 1U << kind;
  if ((kinds_created.load(std::memory_order_relaxed) & bit) != 0) return false;
  return (kinds_created.fetch_or(bit) & bit) == 0;
}

/// A static handle may be destroyed after its library's own statics. So from the start of exit,
/// handles are left to the operating system. An atexit function runs before whatever was
/// registered earlier, so one follows each library's first create.
inline void watch_for_exit(std::size_t kind) {
  os::flag_exit_early();
  if (claim_first_of_kind(kind)) static_cast<void>(std::atexit(note_exit));
}

/// Not once exit has begun, nor in a child that was forked from the process that made it.
inline bool may_destroy_handle(const std::atomic<bool>& has_begun_exit, std::uint32_t process) {
  return !has_begun_exit.load(std::memory_order_relaxed) && process == os::process_id();
}

/// Null if no driver is loaded. It never loads one.
inline void* find_in_loaded_driver(const char* function) {
  constexpr loader_functions loader = functions_of<system_loader>();
  const std::string soname = driver_soname();
  for (const mapped_module& module : loader.mapped()) {
    if (!os::same_name(module.soname, soname)) continue;
    void* handle = loader.open(module.path, false).handle;
    if (!handle) continue;
    if (void* address = loader.find_symbol(handle, function)) return address;
  }
  return nullptr;
}

/// The device of the current context, or 0.
inline int device_of_new_handle() {
  void* query = context_query.load(std::memory_order_acquire);
  if (!query) {
    query = find_in_loaded_driver("cuCtxGetDevice");
    context_query.store(query, std::memory_order_release);
  }
  int index = 0;
  if (!query || reinterpret_cast<int (*)(int*)>(query)(&index) != cu::success) return 0;
  return index;
}

CULOAD_END_DETAIL
