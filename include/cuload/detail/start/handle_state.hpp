// What one module knows of its handles. As in module/state.hpp, there is no lock.
#pragma once

#include <atomic>
#include <cstdlib>

#include <cuload/detail/catalog/driver_name.hpp>
#include <cuload/detail/module/state.hpp>
#include <cuload/detail/os/os.hpp>
#include <cuload/loader_types.hpp>

#include "survey/nvidia_api.hpp"

CULOAD_BEGIN_DETAIL

inline std::atomic<std::size_t> live_handles{0};
inline std::atomic<unsigned> kinds_created{0};  // one bit for each kind of handle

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

/// The driver's functions for a thread's current context. Any may be null.
struct context_functions {
  int (*get_device)(int*);
  int (*get_current)(void**);
  int (*push)(void*);
  int (*pop)(void**);
  void* driver;  // the library's handle
};

inline published<context_functions> found_context_functions;

/// All are null if no driver is loaded. It never loads one.
inline context_functions find_context_functions() {
  if (const auto* known = found_context_functions.first()) return known->value;
  const arena_scope scope;
  const string soname = driver_soname();
  for (const process_module& module : os::mapped_modules()) {
    void* handle = os::same_name(module.soname, soname)
                       ? os::open_library(module.path, false).handle
                       : nullptr;
    if (!handle) continue;
    const auto find = [&](const char* name) { return os::find_symbol(handle, name); };
    const context_functions found = {reinterpret_cast<int (*)(int*)>(find("cuCtxGetDevice")),
                                     reinterpret_cast<int (*)(void**)>(find("cuCtxGetCurrent")),
                                     reinterpret_cast<int (*)(void*)>(find("cuCtxPushCurrent_v2")),
                                     reinterpret_cast<int (*)(void**)>(find("cuCtxPopCurrent_v2")),
                                     handle};
    if (found.get_device) return found_context_functions.add(found).value;
  }
  return {};
}

/// The device of the current context, or 0.
inline int current_device(const context_functions& driver) {
  int index = 0;
  return driver.get_device && driver.get_device(&index) == cu::success ? index : 0;
}

/// Null if there is none.
inline void* current_context(const context_functions& driver) {
  void* context = nullptr;
  return driver.get_current && driver.get_current(&context) == cu::success ? context : nullptr;
}

/// Makes a context current for a while, unless it is null. NVIDIA's libraries require that a handle
/// be used on the device that it was created on.
class context_scope {
 public:
  explicit context_scope(void* context) {
    if (!context) return;
    const context_functions driver = find_context_functions();
    if (context == current_context(driver)) return;
    if (driver.push && driver.pop && driver.push(context) == cu::success) pop_ = driver.pop;
  }
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;
  ~context_scope() {
    void* popped = nullptr;
    if (pop_) pop_(&popped);
  }

 private:
  int (*pop_)(void**) = nullptr;
};

CULOAD_END_DETAIL
