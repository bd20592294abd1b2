// The records of /etc/ld.so.cache. Its only specification is glibc's sysdeps/generic/dl-cache.h,
// whose names these are.
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace ld_cache_layout {

// The old format. Before glibc 2.32 a table in it comes first, and the new one follows.

inline constexpr string_view cachemagic = "ld.so-1.7.0";

struct cache_file {
  char magic[11];
  std::uint32_t nlibs;
};
static_assert(sizeof(cache_file) == 16);

struct file_entry {
  std::uint32_t flags;
  std::uint32_t key;
  std::uint32_t value;
};
static_assert(sizeof(file_entry) == 12);

// The new format: a header, the entries, and then their strings.

inline constexpr string_view cachemagic_version_new = "glibc-ld.so.cache1.1";
inline constexpr std::uint64_t cache_file_new_alignment = 8;

struct cache_file_new {
  char magic[17];
  char version[3];
  std::uint32_t nlibs;
  std::uint32_t len_strings;
  std::uint8_t flags;
  std::uint8_t padding_unused[3];
  std::uint32_t extension_offset;
  std::uint32_t unused[3];
};
static_assert(sizeof(cache_file_new) == 48);

struct file_entry_new {
  std::uint32_t flags;  // the processor; the values are in os/processor.hpp
  std::uint32_t key;    // the offset of the SONAME, from the start of cache_file_new
  std::uint32_t value;  // the offset of the path
  std::uint32_t osversion_unused;
  std::uint64_t hwcap;
};
static_assert(sizeof(file_entry_new) == 24);

// In an entry for a subdirectory of glibc-hwcaps, the upper half of `hwcap` has this bit and the
// x86-64 level that the file needs. The lower half is an index into the section of names. In any
// other entry each bit stands for a legacy subdirectory.
inline constexpr std::uint32_t dl_cache_hwcap_extension = 1U << 30U;
inline constexpr std::uint32_t dl_cache_hwcap_isa_level_mask = 0x3FF;

// The extensions: a header and its sections. Their offsets are from the start of the file.

inline constexpr std::uint32_t cache_extension_magic = 0xEAA42174;
inline constexpr std::uint32_t cache_extension_tag_glibc_hwcaps = 1;  // the offsets of the names

struct cache_extension {
  std::uint32_t magic;
  std::uint32_t count;
};

struct cache_extension_section {
  std::uint32_t tag;
  std::uint32_t flags;
  std::uint32_t offset;
  std::uint32_t size;
};

}  // namespace ld_cache_layout
CULOAD_END_DETAIL
