// The plain data of the interface that both sides of os.hpp implement.
#pragma once

#include <optional>

#include <cuload/detail/base/text.hpp>
#include <cuload/loader_types.hpp>

#include "platform.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// This process's processor, as each format spells it.
struct processor {
  string_view name;
  std::uint16_t elf;
  std::uint16_t pe;
  std::uint32_t ld_cache;
};

inline constexpr processor processors[] = {{"x86_64", 62, 0x8664, 0x0303},
                                           {"aarch64", 183, 0xAA64, 0x0A03},
                                           {"ppc64le", 21, 0, 0x0503},
                                           {"x86", 3, 0x014C, 0x0003}};
#if defined(__x86_64__) || defined(_M_X64)
inline constexpr processor cpu = processors[0];
#elif defined(__aarch64__) || defined(_M_ARM64)
inline constexpr processor cpu = processors[1];
#elif defined(__powerpc64__)
inline constexpr processor cpu = processors[2];
#else
inline constexpr processor cpu = {"a processor that CUDA does not serve", 0, 0, 0};
#endif

struct error {
  enum kind_type {
    none,
    missing,
    not_a_directory,
    denied,
    exhausted,  // the process is out of descriptors or memory: says nothing of the file
    too_many_entries,
    being_written,
    changed,  // while it was being read
    other
  };
  kind_type kind = none;
  int code = 0;  // errno, or GetLastError

  explicit operator bool() const { return kind != none; }
};

/// Tells one file from another, and from a later state of itself.
struct identity {
  std::uint64_t volume = 0;
  std::uint64_t index = 0;
  std::uint64_t size = 0;
  std::uint64_t modified = 0;

  [[nodiscard]] bool same_file(const identity& other) const {
    return volume == other.volume && index == other.index && size == other.size;
  }
  [[nodiscard]] bool unchanged(const identity& other) const {
    return same_file(other) && modified == other.modified;
  }
};

/// The file behind a loaded module.
struct mapped_file {
  std::string path;  // empty where it cannot be learnt
  bool deleted = false;
};

enum class file_type { regular, directory, special };

struct host_memory {
  std::optional<std::uint64_t> available;
  std::optional<std::uint64_t> total;
  std::optional<std::uint64_t> address_space_limit;
  std::optional<std::uint64_t> address_space_used;
  std::optional<std::uint64_t> container_limit;
  std::optional<std::uint64_t> container_used;
};

/// One of the driver's files in /dev.
struct device_node {
  std::string path;
  bool exists = false;
  bool usable = false;
  std::string group;
};

}  // namespace os
CULOAD_END_DETAIL
