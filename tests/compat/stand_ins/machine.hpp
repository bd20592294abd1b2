// The machine that the stand-ins describe: one GPU, and one other process on it.
#pragma once

#include <cstdlib>

namespace stand_in {

constexpr std::size_t mib = 1U << 20U;
constexpr std::size_t total_bytes = 8192 * mib;
constexpr unsigned other_process = 4200042;
constexpr std::size_t other_process_bytes = 1024 * mib;

/// The number in an environment variable, or 0.
inline int setting(const char* name) {
  const char* value = std::getenv(name);
  if (!value) return 0;
  return static_cast<int>(std::strtol(value, nullptr, 10));
}

inline std::size_t free_bytes() {
  if (setting("STAND_IN_GPU_IS_FULL") != 0) return 96 * mib;
  return total_bytes - other_process_bytes;
}

}  // namespace stand_in
