// The GPUs that the stand-in driver and NVML report. A bus index is a GPU's position on the PCI
// bus, which is how NVML numbers it. CUDA's own numbering may differ.
#pragma once

#include "standin.hpp"

#ifdef _WIN32
#include <process.h>
#else
#include <unistd.h>
#endif

namespace standin {

struct gpu {
  const char* name = "";
  int major = 0;
  int minor = 0;
  unsigned long long total_bytes = 0;
  unsigned long long free_bytes = 0;
  int compute_mode = 0;
};

inline unsigned long long bytes_from_mib(int mib) {
  return static_cast<unsigned long long>(mib) * 1024 * 1024;
}

/// The name of the variable that contains one field of one GPU.
struct gpu_variable {
  char name[64] = {};
};

inline gpu_variable variable_for(const char* field, int bus_index) {
  gpu_variable variable;
  static_cast<void>(std::snprintf(variable.name, sizeof variable.name, "%s%d", field, bus_index));
  return variable;
}

/// A GPU's UUID is this and one more digit, its bus index.
constexpr const char* uuid_prefix = "GPU-00010203-0405-0607-0809-0a0b0c0d0e0";

/// The bus index for a text that starts with a UUID; -1 for any other.
inline int index_in_uuid(const char* uuid) {
  const std::size_t length = std::strlen(uuid_prefix);
  if (std::strncmp(uuid, uuid_prefix, length) != 0) return -1;
  return uuid[length] - '0';
}

inline int gpu_count() { return number(setting::gpu_count); }

inline gpu gpu_at(int bus_index) {
  const auto field = [&](const char* name) { return number(variable_for(name, bus_index).name); };
  gpu found;
  if (const char* name = std::getenv(variable_for(setting::gpu_name, bus_index).name)) {
    found.name = name;
  }
  found.major = field(setting::gpu_major);
  found.minor = field(setting::gpu_minor);
  found.total_bytes = bytes_from_mib(field(setting::gpu_total_mib));
  found.free_bytes = bytes_from_mib(field(setting::gpu_free_mib));
  const char* marker = std::getenv(setting::full_while_exists);
  if (std::FILE* file = marker ? std::fopen(marker, "r") : nullptr) {
    static_cast<void>(std::fclose(file));
    found.free_bytes = 0;
  }
  found.compute_mode = field(setting::gpu_compute_mode);
  return found;
}

}  // namespace standin
