// How sizes, statuses, processes and devices are written.
#pragma once

#include <cuload/detail/base/text.hpp>
#include <cuload/detail/start/survey/records.hpp>
#include <cuload/machine.hpp>

CULOAD_BEGIN_DETAIL

/// "96 MiB" or "7.91 GiB", to the nearest.
inline string in_units(std::uint64_t bytes) {
  constexpr std::uint64_t kilo = 1024;
  constexpr std::uint64_t mega = kilo * kilo;
  if (bytes < kilo * mega) return cat({(bytes + mega / 2) / mega, " MiB"});
  // Dividing first keeps the product within 64 bits.
  const std::uint64_t hundredths = (bytes / kilo * 100 + mega / 2) / mega;
  return cat({hundredths / 100, ".", hundredths / 10 % 10, hundredths % 10, " GiB"});
}

inline string amount(const std::optional<std::uint64_t>& bytes) {
  if (!bytes) return "unknown";
  return in_units(*bytes);
}

/// NVIDIA's name for a status, or "status 42" if `name` is empty.
inline string name_or_number(string_view name, int status) {
  if (name.empty()) return cat({"status ", status});
  return name;
}

/// "python (pid 4242)".
inline string describe(const process_use& process) {
  string_view name = process.name;
  if (name.empty()) name = "process";
  if (process.is_self) name = "this process";
  return cat({name, " (pid ", process.pid, ")"});
}

/// "0  NVIDIA A10 (8.6)  96 MiB free of 8.00 GiB".
inline string describe(const found_device& gpu) {
  const gpu_memory& memory = gpu.memory;
  string text = cat({gpu.index, "  ", gpu.name, " (", gpu.capability, ")  "});
  if (memory.free) {
    text += cat({in_units(*memory.free), " free of ", amount(memory.total)});
  } else {
    text += cat({"free memory unknown, of ", amount(memory.total)});
  }
  if (memory.shared_with_host) text += ", shared with the host";
  return text;
}

CULOAD_END_DETAIL
