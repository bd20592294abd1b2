// The records of NVIDIA's fat binaries. NVIDIA publishes only the wrapper, in the toolkit's
// fatbinary_section.h; the rest is from what nvcc writes. Integers are little-endian.
//
// A container is one compilation unit, with an entry for each target. An entry's payload may be
// compressed, but no header is.
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace fatbin {

// The sections. PE cuts their names to 8 bytes, so only that much is compared.

/// .nv_fatbin: the containers that the driver is given.
constexpr bool is_linked_section(string_view name) { return starts_with(name, ".nv_fatb"); }
/// __nv_relfatbin: containers of relocatable code.
constexpr bool is_relocatable_section(string_view name) { return starts_with(name, "__nv_rel"); }
/// .nvFatBinSegment: a wrapper for each container.
constexpr bool is_wrapper_section(string_view name) { return starts_with(name, ".nvFatBi"); }
/// The wrappers of the containers with Tile kernels. In PE the name is cut to the above.
constexpr bool is_tile_wrapper_section(string_view name) { return name == ".nvFatBinSegmentAlt"; }

// Containers

/// 0xBA55ED50.
inline constexpr string_view magic = "\x50\xED\x55\xBA";

/// How a valid container starts: the magic number, version 1, and a header size of 16.
inline constexpr string_view signature = {"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};

struct container_header {
  char signature[8];
  std::uint64_t entries_size;  // of all entries and their payloads, which follow
};
static_assert(sizeof(container_header) == 16);

enum kind : int { ptx = 1, sass = 2, lto = 8, tile_ir = 0x80, concatenation = 0x100 };

/// Bytes that follow the fixed fields of an entry's header. A NUL follows them in turn.
struct header_part {
  std::uint32_t offset;  // from the start of the header; 0 if there is no such part
  std::uint32_t size;
};

struct entry_header {
  std::uint16_t kind;
  char unread_at_2[2];
  std::uint32_t header_size;   // at least this record's; the payload follows
  std::uint64_t payload_size;  // as stored
  char unread_at_16[4];
  std::uint32_t options_at;  // the offset of a header_part, or 0
  std::uint16_t version_minor;
  std::uint16_t version_major;  // Tile IR has its whole version here, as 256 * major + minor
  std::uint32_t arch;           // 10 * major + minor
  header_part name;             // of the source file
  std::uint64_t flags;
  char unread_at_48[8];
  std::uint64_t unpacked_size;  // 0 if the payload is not compressed
};
static_assert(sizeof(entry_header) == 64);

inline constexpr std::uint64_t flag_debug = 0x2;                 // built with -G
inline constexpr std::uint64_t flag_arch_specific = 0x100000;    // as in sm_90a
inline constexpr std::uint64_t flag_family_specific = 0x200000;  // as in sm_100f

inline constexpr std::uint64_t header_alignment = 8;

// From sm_100 on, the options of machine code are a mark and a copy of its cubin's .nv.compat
// section. The names are those that cuobjdump prints.

inline constexpr std::uint8_t attribute_list_mark = 0;

struct attribute {
  std::uint8_t format;
  std::uint8_t name;
  std::uint16_t value;  // for eifmt_sval, the size of the value, which follows
};
static_assert(sizeof(attribute) == 4);

inline constexpr std::uint8_t eifmt_bval = 2;
inline constexpr std::uint8_t eifmt_sval = 4;
inline constexpr std::uint8_t eicompat_attr_cuda_accelerator_target = 9;  // 1 for the suffix 'a'

// A concatenation (nvcc --concat) is several entries that are compressed as one. Its `options_at`
// is the offset of a member_list, which their headers follow. In those, `header_size` and
// `payload_size` are the member's offset and size in the unpacked payload.

struct member_list {
  std::uint32_t count;
  char unread_at_4[4];
};
static_assert(sizeof(member_list) == 8);

inline constexpr std::uint32_t most_members = 256;  // ten times the targets that nvcc has

// Wrappers, by which a program registers its containers.

/// The start of a __fatBinC_Wrapper_t.
struct wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint64_t data;  // the address of the container
};
static_assert(sizeof(wrapper) == 16);

inline constexpr std::uint64_t wrapper_alignment = 8;
inline constexpr std::uint32_t fatbinc_magic = 0x466243B1;
inline constexpr std::uint32_t fatbinc_link_version = 2;  // the result of a device link

}  // namespace fatbin
CULOAD_END_DETAIL
