// What one module knows of its handles. As in load/state.hpp, there is no lock.
#pragma once

#include <cstdlib>

#include <cuload/detail/catalog/handles.hpp>
#include <cuload/hooks.hpp>
#include "survey.hpp"

CULOAD_BEGIN_DETAIL

inline std::atomic<std::size_t> live_handles{0};
inline std::atomic<bool> exiting{false};
inline std::atomic<unsigned> kinds_created{0};
inline std::atomic<void*> context_query{nullptr};  // cuCtxGetDevice
inline published<memory_hooks> hook_history;

inline void note_exit() { exiting.store(true); }

/// A static handle may be destroyed after its library's own statics. So from the start of exit,
/// handles are left to the operating system. An atexit function runs before whatever was
/// registered earlier, so one follows each library's first create.
inline void watch_for_exit(std::size_t kind) {
  os::before_exit<note_exit>();
  const unsigned bit = 1U << kind;
  if ((kinds_created.load(std::memory_order_relaxed) & bit) == 0 &&
      (kinds_created.fetch_or(bit) & bit) == 0) {
    static_cast<void>(std::atexit(note_exit));
  }
}

/// The device of the current context, or 0. It asks only a driver that is loaded already.
inline int device_of_new_handle() {
  void* query = context_query.load(std::memory_order_acquire);
  if (!query) {
    const std::string soname =
        catalog::file_name(catalog::named(*catalog::find("driver")).base, os::windows ? "" : "1");
    for (const mapped_module& module : os::mapped_modules()) {
      void* handle = !query && os::same_name(module.soname, soname)
                         ? os::open_library(module.path, false).handle
                         : nullptr;
      if (handle) query = os::find_symbol(handle, "cuCtxGetDevice");
    }
    context_query.store(query, std::memory_order_release);
  }
  int index = 0;
  return query && reinterpret_cast<int (*)(int*)>(query)(&index) == cu::success ? index : 0;
}

/// The hooks, for as long as this object lives. A hook that itself meets a failure gets none.
class hook_scope {
 public:
  hook_scope() : outer_(!std::exchange(inside(), true)) {}
  hook_scope(const hook_scope&) = delete;
  hook_scope& operator=(const hook_scope&) = delete;
  ~hook_scope() { inside() = !outer_; }

  [[nodiscard]] const memory_hooks* get() const {
    return outer_ && hook_history.first() ? &hook_history.first()->value : nullptr;
  }

 private:
  static bool& inside() {
    static thread_local bool flag = false;
    return flag;
  }
  bool outer_;
};

/// Returns whether there was a hook to run.
inline bool release_cached_memory() {
  const hook_scope scope;
  if (!scope.get() || !scope.get()->release) return false;
  scope.get()->release();
  return true;
}

inline memory_state memory_of(const evidence& seen) {
  memory_state memory;
  if (const gpu_state* gpu = seen.in_use()) static_cast<device_memory&>(memory) = gpu->memory;
  memory.host_available = seen.host.available;
  memory.host_total = seen.host.total;
  memory.address_space_limit = seen.host.address_space_limit;
  memory.container_limit = seen.host.container_limit;
  memory.live_handles = live_handles.load();
  const hook_scope scope;
  if (scope.get() && scope.get()->report) memory.framework = scope.get()->report();
  return memory;
}

CULOAD_END_DETAIL
