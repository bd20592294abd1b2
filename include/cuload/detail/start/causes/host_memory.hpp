// The rule for the host's memory and this process's address space.
#pragma once

#include <cuload/detail/load_error/actions.hpp>
#include <cuload/detail/start/actions.hpp>

#include "device_memory.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline constexpr std::uint64_t unlimited = ~std::uint64_t{0};

/// CUDA reserves addresses for all of the host's memory and the devices'. This stands for the
/// devices'.
inline constexpr std::uint64_t addresses_for_devices = 64 * gibibyte;
inline constexpr std::uint64_t few_addresses = 4 * gibibyte;
inline constexpr std::uint64_t little_host_memory = 128 * mebibyte;
inline constexpr std::uint64_t plenty_of_host_memory = gibibyte;

inline std::uint64_t room_under(std::optional<std::uint64_t> limit,
                                std::optional<std::uint64_t> used) {
  if (!limit) return unlimited;
  return *limit - (std::min)(*limit, used.value_or(0));
}

/// The less of what the host has available and what the container allows.
inline std::uint64_t memory_left(const os::host_memory& host) {
  return (std::min)(room_under(host.container_limit, host.container_used),
                    host.available.value_or(unlimited));
}

inline bool is_limited_by_container(const os::host_memory& host) {
  return host.container_limit &&
         memory_left(host) == room_under(host.container_limit, host.container_used);
}

inline bool gpu_is_full(const evidence& seen) {
  if (const gpu_state* gpu = device_in_use(seen)) return is_full(*gpu);
  return all_are_full(seen.installed);
}

/// Once CUDA has started, little room on the host is the cause only as a last resort.
inline bool is_otherwise_unexplained(const evidence& seen) {
  return cuda_started(seen) && !gpu_is_full(seen) && !catalog::is_sticky(seen.context_status);
}

inline bool status_blames_host_memory(const evidence& seen) {
  return seen.status_meaning == catalog::meaning::host_memory;
}

inline bool address_limit_is_to_blame(const evidence& seen) {
  const os::host_memory& host = seen.host;
  if (!host.address_space_limit) return false;
  if (seen.init_status == cu::out_of_memory || status_blames_host_memory(seen)) return true;
  const std::uint64_t addresses = room_under(host.address_space_limit, host.address_space_used);
  if (seen.init_status == cu::operating_system) {
    return addresses < host.total.value_or(0) + addresses_for_devices;
  }
  return is_otherwise_unexplained(seen) && addresses < few_addresses;
}

inline bool tmpfs_fills_container(const os::host_memory& host) {
  return is_limited_by_container(host) &&
         host.container_tmpfs.value_or(0) > *host.container_limit / 4;
}

inline rule_result host_memory_exhausted(const os::host_memory& host) {
  if (tmpfs_fills_container(host)) return found(kind::tmpfs_fills_container, action::empty_tmpfs);
  return found(kind::host_memory_exhausted, action::free_host_memory);
}

inline rule_result host_memory(const evidence& seen) {
  const bool init_lacked_memory = seen.init_status == cu::out_of_memory;
  const std::uint64_t left = memory_left(seen.host);
  if (init_lacked_memory && seen.address_sanitizer) {
    return found(kind::sanitizer_guards_addresses, action::unprotect_shadow_gap);
  }
  if (address_limit_is_to_blame(seen)) {
    return found(kind::address_space_exhausted, action::limit_resident_memory);
  }
  if (status_blames_host_memory(seen) ||
      (is_otherwise_unexplained(seen) && left < little_host_memory)) {
    return host_memory_exhausted(seen.host);
  }
  if (init_lacked_memory && !gpu_is_full(seen)) {
    // The status stands for any resource, so with room on the host it is no evidence of this one.
    if (left >= plenty_of_host_memory) return cannot_tell();
    return found(kind::init_lacked_host_memory, action::free_host_memory);
  }
  if (seen.host.address_space_limit) {
    return suspect(kind::address_space_limited, action::lift_address_limit);
  }
  if (page_cache_crowds_device(seen)) return cannot_tell();
  if (seen.host.available && left >= plenty_of_host_memory) return ruled_out(kind::any_host_memory);
  return cannot_tell();
}

}  // namespace causes
CULOAD_END_DETAIL
