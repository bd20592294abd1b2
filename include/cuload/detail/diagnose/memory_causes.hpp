// The rules for the host's memory and the device's.
#pragma once

#include <algorithm>

#include "finding.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline constexpr std::uint64_t mebibyte = 1U << 20U;

inline bool is_full(const gpu_state& gpu) {
  return gpu.memory.free && *gpu.memory.free < (gpu.has_context ? 512 : 1024) * mebibyte;
}

/// Where CUDA did not start, which device it would use cannot be told.
inline bool all_are_full(const evidence& seen) {
  return !seen.installed.empty() &&
         std::all_of(seen.installed.begin(), seen.installed.end(), is_full);
}

inline finding host_memory(const evidence& seen) {
  const os::host_memory& host = seen.host;
  const bool said = seen.says(catalog::meaning::host_memory);
  const bool init_failed = seen.init_status == cu::out_of_memory;
  const gpu_state* gpu = seen.in_use();
  const bool gpu_is_full = gpu ? is_full(*gpu) : all_are_full(seen);
  // Once CUDA has started, little room is the cause only for want of a better one.
  const bool unexplained =
      seen.init_status == cu::success && !gpu_is_full && !catalog::is_sticky(seen.context_status);
  const auto room = [](std::optional<std::uint64_t> limit, std::optional<std::uint64_t> used) {
    return limit ? *limit - (std::min)(*limit, used.value_or(0)) : ~0ULL;
  };
  if (init_failed && seen.address_sanitizer) {
    return found(
        {init_answer(seen), " under AddressSanitizer, which guards the addresses that CUDA maps"},
        {"set ASAN_OPTIONS=protect_shadow_gap=0"});
  }
  // CUDA reserves addresses for all of the host's and the devices' memory.
  const std::uint64_t addresses = room(host.address_space_limit, host.address_space_used);
  const bool tight = addresses < host.total.value_or(0) + 65536 * mebibyte;
  const bool refused = init_failed || said || (tight && seen.init_status == cu::operating_system);
  if (host.address_space_limit && (refused || (unexplained && addresses < 4096 * mebibyte))) {
    return found(
        {"this process may map only ", in_units(*host.address_space_limit),
         " (ulimit -v), and CUDA reserves far more addresses than it uses"},
        {"ulimit -v unlimited; under a batch system, limit resident memory in place of virtual"});
  }
  const std::uint64_t container = room(host.container_limit, host.container_used);
  const std::uint64_t left = (std::min)(container, host.available.value_or(~0ULL));
  const std::string figures =
      left == container && host.container_limit
          ? cat({in_units(left), " is left of the container's ", in_units(*host.container_limit)})
          : cat({host.available ? in_units(left) : "an unknown amount", " is available"});
  const string_view advice = "free some of the host's memory, or raise this process's limit";
  if (said || (unexplained && left < 128 * mebibyte))
    return found({"the host's memory ran out, not the GPU's: ", figures}, {advice});
  if (init_failed && !gpu_is_full) {
    return found({init_answer(seen),
                  ", and no GPU is known to be full, so it lacks the host's "
                  "memory or addresses: ",
                  figures},
                 {advice});
  }
  if (host.address_space_limit)
    return suspect({"this process may map only ", in_units(*host.address_space_limit)},
                   {"ulimit -v unlimited"});
  return unless(host.available && left >= 1024 * mebibyte, {"host memory (", figures, ")"});
}

/// What to do about a full device depends on who fills it.
inline std::string memory_advice(const evidence& seen, const gpu_state& gpu) {
  const std::vector<process_memory>& holders = gpu.memory.processes;
  const bool other = !holders.empty() && !holders[0].is_self &&
                     holders[0].bytes.value_or(0) >=
                         (std::min)(512 * mebibyte, gpu.memory.total.value_or(0) / 8 + 1);
  // In a container NVML gives the host's ids, and this process is then one of the others.
  const bool listed =
      !gpu.has_context || std::any_of(holders.begin(), holders.end(),
                                      [](const process_memory& holder) { return holder.is_self; });
  std::string own =
      seen.live_handles >= 32
          ? cat({"reuse handles, or destroy them: ", seen.live_handles,
                 " are alive, and each holds device memory"})
          : "free device memory: let the framework reserve less or release its cache, or create "
            "handles before the large allocations";
  if (!other) return own;
  std::string stop = cat({"stop ", describe(holders[0]), listed ? "" : " unless that is this one",
                          ", or choose another device with CUDA_VISIBLE_DEVICES"});
  return listed ? stop : cat({own, "; or ", stop});
}

inline finding out_of_memory(const evidence& seen) {
  const gpu_state* gpu = seen.in_use();
  const bool said =
      seen.says(catalog::meaning::device_memory) || seen.context_status == cu::out_of_memory;
  if (!gpu && seen.init_status == cu::out_of_memory && all_are_full(seen)) {
    return found(
        {"each of the ", seen.installed.size(), " GPUs has under 1 GiB free: ", init_answer(seen)},
        {memory_advice(seen, seen.installed[0])});
  }
  const std::string advice = memory_advice(seen, gpu ? *gpu : gpu_state{});
  if (!gpu || !gpu->memory.free) {
    if (said) return found({"the GPU is out of memory, as the status says"}, {advice});
    return gpu ? suspect({"device memory: neither a context nor NVML tells what is free"},
                         {"see what is free with nvidia-smi"})
               : finding{};
  }
  const std::uint64_t free = *gpu->memory.free;
  const std::string figures =
      cat({in_units(free), " of ", in_units(gpu->memory.total.value_or(0)), " is free"});
  const bool plenty = free >= 2048 * mebibyte;
  if (said && plenty) {
    return found({"the status says that device ", gpu->index, " ran out of memory, though ",
                  figures, " now"},
                 {"ask for less at once; or ", advice});
  }
  if (said || is_full(*gpu))
    return found({"device ", gpu->index, " is out of memory: ", figures}, {advice});
  if (!plenty) return suspect({"device memory: only ", figures}, {advice});
  return unless(true, {"device memory (", figures, ")"});
}

}  // namespace causes
CULOAD_END_DETAIL
