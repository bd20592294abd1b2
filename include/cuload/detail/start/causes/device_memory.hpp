// The rule for a device's memory.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "local_fixes.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline constexpr std::uint64_t mebibyte = 1U << 20U;
inline constexpr std::uint64_t gibibyte = 1U << 30U;

inline constexpr std::uint64_t room_for_handle = 512 * mebibyte;
inline constexpr std::uint64_t room_for_context_and_handle = gibibyte;
inline constexpr std::uint64_t plenty_of_device_memory = 2 * gibibyte;
inline constexpr std::size_t many_handles = 32;

/// A small device is not full for being small: most of it has to be in use too.
inline bool is_full(const gpu_state& gpu) {
  if (!gpu.memory.free) return false;
  const std::uint64_t free = *gpu.memory.free;
  if (gpu.memory.total && free > *gpu.memory.total / 2) return false;
  return free < (gpu.has_context ? room_for_handle : room_for_context_and_handle);
}

inline bool is_nearly_idle(const gpu_state& gpu) {
  return gpu.memory.total && gpu.memory.free.value_or(0) > *gpu.memory.total / 4 * 3;
}

/// The kernel drops its cache for a process that needs the memory, but not always for the driver.
inline bool page_cache_crowds_device(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (!gpu || !gpu->memory.shared_with_host || is_full(*gpu)) return false;
  const std::optional<std::uint64_t> unused =
      gpu->free_by_driver ? gpu->free_by_driver : seen.host.unused;
  return unused && *unused < plenty_of_device_memory &&
         seen.host.page_cache.value_or(0) >= gibibyte;
}

inline bool all_are_full(const vector<gpu_state>& gpus) {
  return !gpus.empty() && all_of(gpus, is_full);
}

/// The process with the most of its memory, if that is another and has enough to matter.
inline const process_use* process_worth_stopping(const gpu_memory& memory) {
  if (memory.processes.empty()) return nullptr;
  const process_use& largest = memory.processes.front();
  const std::uint64_t over_an_eighth = memory.total.value_or(0) / 8 + 1;
  const std::uint64_t enough = (std::min)(room_for_handle, over_an_eighth);
  if (largest.is_self || largest.bytes.value_or(0) < enough) return nullptr;
  return &largest;
}

/// In a container NVML gives the host's ids, and this process is then listed as one of the others.
inline bool is_listed_under_other_id(const gpu_state& gpu) {
  for (const process_use& process : gpu.memory.processes) {
    if (process.is_self) return false;
  }
  return gpu.has_context;
}

inline fix free_own_memory(const evidence& seen) {
  if (seen.live_handles >= many_handles) return fix(action::reuse_handles, {seen.live_handles});
  return fix(action::free_device_memory);
}

/// What to do about a full device depends on who fills it.
inline fix make_room_on(const gpu_state& gpu, const evidence& seen) {
  const process_use* other = process_worth_stopping(gpu.memory);
  if (!other) return free_own_memory(seen);
  const bool may_be_self = is_listed_under_other_id(gpu);
  const bool may_be_stopped = other->is_of_this_user && !may_be_self;
  const fix advice(may_be_stopped ? action::stop_process : action::wait_for_process,
                   {other->pid, other->name});
  return may_be_self ? free_own_memory(seen).followed_by(advice) : advice;
}

/// Where cuInit itself has failed, a call only passes on its status, and has allocated nothing.
inline bool status_blames_device_memory(const evidence& seen) {
  if (init_failed(seen)) return false;
  return seen.status_meaning == catalog::meaning::device_memory ||
         seen.context_status == cu::out_of_memory;
}

/// For a device whose free memory is known.
inline rule_result assess_free_memory(const gpu_state& gpu, const evidence& seen) {
  const fix advice = make_room_on(gpu, seen);
  const bool blamed = status_blames_device_memory(seen);
  const bool has_plenty = gpu.memory.free.value_or(0) >= plenty_of_device_memory;
  if (page_cache_crowds_device(seen)) {
    const problem what(kind::page_cache_fills_device);
    const fix drop = first_then_administrator(seen, action::uncache_files, action::drop_page_cache);
    return blamed ? found(what, drop) : suspect(what, drop);
  }
  if (blamed && (has_plenty || is_nearly_idle(gpu))) {
    return found(problem(kind::allocation_too_large),
                 fix(action::allocate_less).followed_by(advice));
  }
  if (blamed || is_full(gpu)) return found(problem(kind::device_full), advice);
  if (!has_plenty && is_nearly_idle(gpu))
    return suspect(kind::device_is_small, action::use_larger_device);
  if (!has_plenty) return suspect(problem(kind::device_nearly_full), advice);
  return ruled_out(kind::any_device_memory);
}

inline rule_result out_of_memory(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  if (gpu && gpu->memory.free) return assess_free_memory(*gpu, seen);
  // Where CUDA did not start, which device it would use is not known.
  if (!gpu && seen.init_status == cu::out_of_memory && all_are_full(seen.installed)) {
    return found(problem(kind::all_devices_full), make_room_on(seen.installed.front(), seen));
  }
  if (status_blames_device_memory(seen)) {
    const fix advice = gpu ? make_room_on(*gpu, seen) : free_own_memory(seen);
    return found(problem(kind::device_full_by_status), advice);
  }
  if (gpu && !init_failed_vaguely(seen))
    return suspect(kind::free_memory_unknown, action::check_free_memory);
  return cannot_tell();
}

}  // namespace causes
CULOAD_END_DETAIL
