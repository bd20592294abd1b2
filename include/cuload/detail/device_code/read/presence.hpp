// Whether a container has any code. nvcc writes one for every compilation unit, even a unit with no
// kernel, and such a container says nothing about where the program runs.
//
// Of a compressed entry only the size can tell, and only for the very smallest. The sizes here lie
// between those that nvcc gives to a unit with no kernel and to one with an empty kernel.
#pragma once

#include <cuload/detail/formats/fatbin/containers.hpp>

CULOAD_BEGIN_DETAIL
namespace fatbin {

enum class counts_as_code { functions, functions_and_variables };

inline bool is_sass(const entry& item) { return item.code.kind == sass; }

/// PTX with no more than the lines that every file starts with.
inline bool is_empty_ptx(const entry& item) {
  constexpr std::uint64_t preamble_size = 76;
  const std::uint64_t size = item.is_compressed() ? item.unpacked_size : item.payload.size;
  return item.code.kind == ptx && size <= preamble_size;
}

/// Under --enable-tile, a unit with no Tile kernel gets one that does nothing and is never called.
inline constexpr string_view dummy_kernel_section = ".text.__$dummy_kernel";

/// Tile IR with that kernel alone. Each release of nvcc gives it one size, whatever the options,
/// and the smallest real kernel adds 28 bytes.
inline bool is_empty_tile_ir(const entry& item) {
  constexpr std::pair<int, std::uint64_t> padded_sizes[] = {{1303, 168}, {1304, 288}, {1305, 296}};
  if (item.code.kind != tile_ir) return false;
  const std::uint64_t size = item.is_compressed() ? item.unpacked_size : item.payload.size;
  for (const auto& [isa, padded_size] : padded_sizes) {
    if (item.code.isa == isa) return round_up(size, header_alignment) == padded_size;
  }
  return false;
}

/// Compressed, and of a size that a cubin with no code may have.
inline bool is_small_and_compressed(const entry& item) {
  constexpr std::uint64_t always_has_code = 8192;
  return item.is_compressed() && item.unpacked_size < always_has_code;
}

/// The least unpacked size of a cubin with a kernel.
inline std::uint64_t least_size_with_code(const entry& item) {
  constexpr std::uint64_t before_sm_90 = 1700;
  constexpr std::uint64_t from_sm_90 = 2300;
  constexpr std::uint64_t from_sm_100 = 3200;
  constexpr std::uint64_t debug_information = 1700;
  std::uint64_t size = before_sm_90;
  if (item.code.arch >= 90) size = from_sm_90;
  if (item.code.arch >= 100) size = from_sm_100;
  if (item.debug) size += debug_information;
  return size;
}

/// For a cubin that is not compressed. Each function has a section of its own.
inline bool cubin_may_have_code(reader& in, extent cubin, counts_as_code counted) {
  constexpr std::uint64_t largest_without_code = 64U << 10U;
  if (cubin.size > largest_without_code || !elf::starts_with_header(in, cubin)) return true;
  const arena_scope scratch;   // a library has thousands of cubins
  bool has_variables = false;  // that the host can name
  for (const section& part : elf::sections(in, cubin)) {
    if (part.name == dummy_kernel_section) return false;
    if (starts_with(part.name, ".text.")) return true;
    if (has_word(".nv.constant3 .nv.global .nv.global.init", part.name)) has_variables = true;
  }
  return has_variables && counted == counts_as_code::functions_and_variables;
}

/// False only if the entry is known to be empty.
inline bool may_have_code(reader& in, const entry& item, counts_as_code counted) {
  if (!is_sass(item)) return !is_empty_ptx(item) && !is_empty_tile_ir(item);
  if (item.is_compressed()) return item.unpacked_size >= least_size_with_code(item);
  return cubin_may_have_code(in, item.payload, counted);
}

/// Machine code decides where there is any, unless it is compressed and its PTX is empty.
inline bool has_code(reader& in, const container& entries, counts_as_code counted) {
  if (any_of(entries, is_empty_tile_ir)) return false;
  const bool has_sass = any_of(entries, is_sass);
  const bool has_empty_ptx = any_of(entries, is_empty_ptx);
  for (const entry& item : entries) {
    const int kind = item.code.kind;
    const bool is_intermediate = kind == ptx || kind == lto || kind == tile_ir;
    if (has_sass && is_intermediate) continue;
    if (has_empty_ptx && is_sass(item) && is_small_and_compressed(item)) continue;
    if (may_have_code(in, item, counted)) return true;
  }
  return false;
}

}  // namespace fatbin
CULOAD_END_DETAIL
