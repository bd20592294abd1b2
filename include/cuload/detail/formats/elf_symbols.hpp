// What an ELF file imports and exports, through its hash tables: a few small reads for each name.
#pragma once

#include "image.hpp"

CULOAD_BEGIN_DETAIL
namespace elf {

inline constexpr std::uint64_t symbol_size = 24;

/// How many symbols, from the first, may be undefined. A GNU hash table leaves those out, and the
/// linker sorts them to the front.
inline std::uint64_t import_count(reader& in, const image& file) {
  if (file.gnu_hash_at == 0) return file.hash_at != 0 ? in.u32(file.hash_at + 4) : 0;
  const std::uint64_t first_hashed = in.u32(file.gnu_hash_at + 4);
  const std::uint64_t buckets = file.gnu_hash_at + 16 + in.u32(file.gnu_hash_at + 8) * 8ULL;
  if (in.u32(file.gnu_hash_at) > 1 || in.u32(buckets) != 0) return first_hashed;
  // With nothing to export, GNU ld writes 1 there. Its string table follows the symbols.
  std::uint64_t end = file.strings_at;
  if (file.symbol_versions_at > file.symbols_at) end = (std::min)(end, file.symbol_versions_at);
  const bool adjacent = end > file.symbols_at && (end - file.symbols_at) % symbol_size == 0;
  return adjacent && first_hashed == 1 ? (end - file.symbols_at) / symbol_size : first_hashed;
}

/// The non-weak imports that carry a version of `library`. With no library, those that carry none.
inline strings imports(reader& in, const image& file, string_view library) {
  std::vector<bool> wanted(library.empty() ? 2 : 0, true);  // by the number of the version
  for (const version_need& need : file.version_needs) {
    if (need.library != library) continue;
    if (need.index >= wanted.size()) wanted.resize(need.index + 1U);
    wanted[need.index] = true;
  }
  strings names;
  const std::uint64_t count = import_count(in, file);
  if (count > limits::symbols) in.fail();
  if (in.failed() || wanted.empty()) return names;
  const auto size = static_cast<std::size_t>(count * 2);
  const std::string versions =
      file.symbol_versions_at != 0 ? in.bytes(file.symbol_versions_at, size) : std::string(size, 0);
  for (std::size_t i = 1; i < count && !in.failed(); ++i) {
    const unsigned number = load_integer<std::uint16_t>(&versions[i * 2]) & 0x7FFFU;
    if (number >= wanted.size() || !wanted[number]) continue;
    const std::uint64_t at = file.symbols_at + i * symbol_size;
    const bool strong_import = in.u8(at + 4) >> 4U == 1 && in.u16(at + 6) == 0;
    if (strong_import) names.push_back(in.text(file.strings_at + in.u32(at), limits::rpath));
  }
  return names;
}

inline bool defines(reader& in, const image& file, std::uint64_t index, string_view name) {
  const std::uint64_t at = file.symbols_at + index * symbol_size;
  return in.u16(at + 6) != 0 && in.compare(file.strings_at + in.u32(at), name) == 0;
}

inline bool in_gnu_hash(reader& in, const image& file, string_view name) {
  std::uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
  const std::uint64_t bucket_count = in.u32(file.gnu_hash_at);
  const std::uint64_t first_hashed = in.u32(file.gnu_hash_at + 4);
  const std::uint64_t buckets = file.gnu_hash_at + 16 + in.u32(file.gnu_hash_at + 8) * 8ULL;
  if (bucket_count == 0) return false;
  const std::uint64_t first = in.u32(buckets + hash % bucket_count * 4);
  if (first == 0 || first < first_hashed) return false;
  for (std::uint64_t i = first; i < first + limits::table && !in.failed(); ++i) {
    const std::uint32_t link = in.u32(buckets + (bucket_count + i - first_hashed) * 4);
    if ((link | 1U) == (hash | 1U) && defines(in, file, i, name)) return true;
    if ((link & 1U) != 0) return false;
  }
  in.fail();
  return false;
}

inline bool in_sysv_hash(reader& in, const image& file, string_view name) {
  std::uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4U) + static_cast<unsigned char>(c);
    hash = (hash ^ (hash >> 24U & 0xF0U)) & 0x0FFFFFFFU;
  }
  const std::uint64_t bucket_count = in.u32(file.hash_at);
  if (bucket_count == 0) return false;
  std::uint64_t index = in.u32(file.hash_at + 8 + hash % bucket_count * 4);
  for (std::size_t steps = 0; index != 0 && !in.failed(); ++steps) {
    if (defines(in, file, index, name)) return true;
    if (steps == limits::table) in.fail();  // a loop, on which the loader would hang
    index = in.u32(file.hash_at + 8 + (bucket_count + index) * 4);
  }
  return false;
}

inline bool exports(reader& in, const image& file, string_view name) {
  if (file.gnu_hash_at != 0) return in_gnu_hash(in, file, name);
  return file.hash_at != 0 && in_sysv_hash(in, file, name);
}

}  // namespace elf
CULOAD_END_DETAIL
