// One module's memory hooks, and the two occasions on which they run.
#pragma once

#include <cuload/detail/module/state.hpp>
#include <cuload/hooks.hpp>

#include "handle_state.hpp"
#include "survey/evidence.hpp"

CULOAD_BEGIN_DETAIL

/// The first is the current one.
inline published<memory_hooks> hook_history;

/// The hooks, for as long as this object lives. A hook that itself meets a failure gets none.
class hook_scope {
 public:
  hook_scope() : is_nested_(std::exchange(thread_is_in_hook(), true)) {}
  hook_scope(const hook_scope&) = delete;
  hook_scope& operator=(const hook_scope&) = delete;
  ~hook_scope() { thread_is_in_hook() = is_nested_; }

  /// Null if there are none to run.
  [[nodiscard]] const memory_hooks* hooks() const {
    const auto* current = hook_history.first();
    if (is_nested_ || !current) return nullptr;
    return &current->value;
  }

 private:
  static bool& thread_is_in_hook() {
    static thread_local bool flag = false;
    return flag;
  }

  bool is_nested_;
  arena_scope apart_;  // a hook may switch to another fiber that is in cuload
};

/// Returns whether there was a hook to run.
inline bool run_release_hook() {
  const hook_scope scope;
  const memory_hooks* hooks = scope.hooks();
  if (!hooks || !hooks->release) return false;
  hooks->release();
  return true;
}

inline std::vector<memory_figure> run_report_hook() {
  const hook_scope scope;
  const memory_hooks* hooks = scope.hooks();
  if (!hooks || !hooks->report) return {};
  return hooks->report();
}

/// Runs the report hook.
inline memory_report memory_of(const evidence& seen) {
  memory_report memory;
  if (const gpu_state* gpu = device_in_use(seen)) static_cast<gpu_memory&>(memory) = gpu->memory;
  memory.host_available = seen.host.available;
  memory.host_total = seen.host.total;
  memory.address_space_limit = seen.host.address_space_limit;
  memory.container_limit = seen.host.container_limit;
  memory.live_handles = live_handles.load();
  vector<hook_figure> figures;
  for (const memory_figure& figure : run_report_hook())
    figures.push_back({figure.label, figure.bytes});
  memory.framework = figures;
  return memory;
}

CULOAD_END_DETAIL
