// NVIDIA's fat binaries. A container holds one compilation unit, with an entry for each target.
// The headers are never compressed, so listing needs no decompressor. docs/device-code.md has the
// layout.
#pragma once

#include "native.hpp"

CULOAD_BEGIN_DETAIL
namespace fatbin {

/// A container's magic number, version and header size.
inline constexpr string_view magic = {"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};

enum kind : int { ptx = 1, sass = 2, lto = 8 };

/// What an entry runs on.
struct target {
  int kind = 0;
  int arch = 0;     // 10 * major + minor
  char suffix = 0;  // 'a', 'f', none, or '?' where the file does not say
  int isa = 0;      // of PTX: 100 * major + minor

  [[nodiscard]] std::uint64_t key() const {
    const auto field = [](int value, unsigned shift) {
      return (static_cast<std::uint64_t>(value) & 0xFFFFU) << shift;
    };
    return field(kind, 48) | field(arch, 32) | field(suffix, 16) | field(isa, 0);
  }
};

struct entry {
  target code;
  extent payload;
  std::uint64_t unpacked_size;  // 0 if it is not compressed
  bool debug;                   // built with -G
};

/// Reads the container at the start of `range`. Returns its size, or 0 if it is not a sound one:
/// its entries must end exactly where it does.
inline std::uint64_t read_container(reader& in, extent range, std::vector<entry>& entries) {
  entries.clear();
  // The container's header and the first entry's come in one read.
  char bytes[80] = {};
  if (range.size < 16 || !in.read_once(range.offset, bytes, range.size < 80 ? 16 : 80)) return 0;
  const auto size = load_integer<std::uint64_t>(bytes + 8);
  if (string_view(bytes, 8) != magic || size > range.size - 16) return 0;
  const std::uint64_t end = range.offset + 16 + size;
  char* header = bytes + 16;
  for (std::uint64_t at = range.offset + 16; at < end;) {
    if (end - at < 64 || entries.size() == limits::table ||
        (!entries.empty() && !in.read_once(at, header, 64)))
      return 0;
    const std::uint64_t header_size = load_integer<std::uint32_t>(header + 4);
    const auto stored = load_integer<std::uint64_t>(header + 8);
    const auto arch = load_integer<std::uint32_t>(header + 28);
    const auto flags = load_integer<std::uint64_t>(header + 40);
    if (header_size < 64 || header_size > end - at || stored > end - at - header_size ||
        arch > 9999)
      return 0;
    target code;
    code.kind = load_integer<std::uint16_t>(header);
    code.arch = static_cast<int>(arch);
    code.suffix = (flags & 0x100000U) != 0 ? 'a' : (flags & 0x200000U) != 0 ? 'f' : '\0';
    if (code.kind == ptx)
      code.isa = load_integer<std::uint16_t>(header + 26) % 100 * 100 +
                 load_integer<std::uint16_t>(header + 24) % 100;
    entries.push_back({code,
                       {at + header_size, stored},
                       load_integer<std::uint64_t>(header + 56),
                       (flags & 2U) != 0});
    at += header_size + stored;
  }
  return size + 16;
}

/// Calls `visit(entries, offset)` for each container of a section, until it returns false. Returns
/// false if the section is damaged.
template <class Visit>
bool walk(reader& in, extent section, Visit visit) {
  std::vector<entry> entries;
  for (std::uint64_t at = section.offset; at < section.end();) {
    const std::uint64_t size = read_container(in, {at, section.end() - at}, entries);
    if (size != 0 && !visit(entries, at)) return true;
    const std::uint64_t start = at += size;
    // Some linkers put zeros between containers.
    while (size == 0 && at < section.end() && at - start < 65536 && in.u8(at) == 0) ++at;
    if (in.failed() || (size == 0 && (at == start || at - start == 65536))) return false;
  }
  return true;
}

/// Whether an entry may hold a function, or a variable that the host can name. Where it is
/// compressed only its size can tell, and only for the very smallest.
inline bool may_hold_code(reader& in, const entry& item, bool count_variables) {
  constexpr std::uint64_t largest_without = 64U << 10U;
  constexpr std::uint64_t ptx_preamble = 76;
  const std::uint64_t size = item.unpacked_size != 0 ? item.unpacked_size : item.payload.size;
  if (item.code.kind != sass) return item.code.kind != ptx || size > ptx_preamble;
  const unsigned smallest = item.code.arch >= 100 ? 3200U : item.code.arch >= 90 ? 2300U : 1700U;
  if (item.unpacked_size != 0) return size >= smallest + (item.debug ? 1700U : 0U);
  if (size > largest_without || size < 64 || in.bytes(item.payload.offset, 4) != elf::magic)
    return true;
  const std::vector<section> sections = elf::sections(in, item.payload);
  return std::any_of(sections.begin(), sections.end(), [&](const section& part) {
    return starts_with(part.name, ".text.") ||
           (count_variables && has_word(".nv.constant3 .nv.global .nv.global.init", part.name));
  });
}

/// PE cuts section names to 8 bytes.
constexpr bool is_linked_section(string_view name) { return starts_with(name, ".nv_fatb"); }
constexpr bool is_relocatable_section(string_view name) { return starts_with(name, "__nv_rel"); }
constexpr bool is_wrapper_section(string_view name) { return starts_with(name, ".nvFatBi"); }

}  // namespace fatbin

/// The version of the first PTX in a library of this system's format; unknown if it has none.
inline version first_ptx_version(reader& in) {
  version found;
  for (const section& part : native_sections(in)) {
    if (!fatbin::is_linked_section(part.name)) continue;
    fatbin::walk(in, part.range, [&](const std::vector<fatbin::entry>& entries, std::uint64_t) {
      for (const fatbin::entry& next : entries) {
        if (next.code.kind == fatbin::ptx)
          found = version{next.code.isa / 100, next.code.isa % 100};
      }
      return !found.known();
    });
  }
  return found;
}

CULOAD_END_DETAIL
