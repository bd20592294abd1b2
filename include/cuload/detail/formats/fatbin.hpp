// Lists the containers and entries of NVIDIA's fat binaries. That needs no decompressor.
#pragma once

#include "fatbin_layout.hpp"
#include "native.hpp"

CULOAD_BEGIN_DETAIL
namespace fatbin {

/// What an entry runs on.
struct target {
  int kind = 0;
  int arch = 0;     // 10 * major + minor
  char suffix = 0;  // 'a', 'f', none, or '?' where the file does not say
  int isa = 0;      // of PTX: 100 * major + minor

  /// Differs for each target, and sorts by the fields in their order.
  [[nodiscard]] std::uint64_t key() const {
    std::uint64_t packed = 0;
    for (const int field : {kind, arch, int{suffix}, isa}) {
      packed = packed << 16U | static_cast<std::uint16_t>(field);
    }
    return packed;
  }
};

struct entry {
  target code;
  extent payload;
  std::uint64_t unpacked_size = 0;  // 0 if it is not compressed
  bool debug = false;               // built with -G

  [[nodiscard]] bool is_compressed() const { return unpacked_size != 0; }
};

/// The entries of one container.
using container = std::vector<entry>;

constexpr char suffix_of(const entry_header& header) {
  if ((header.flags & flag_arch_specific) != 0) return 'a';
  if ((header.flags & flag_family_specific) != 0) return 'f';
  return '\0';
}

/// Whether the entry, with its payload, fits in `room` bytes and has a possible architecture.
constexpr bool is_valid(const entry_header& header, std::uint64_t room) {
  constexpr std::uint32_t greatest_arch = 9999;
  return header.header_size >= sizeof header && header.arch <= greatest_arch &&
         fits_in({header.header_size, header.payload_size}, room);
}

inline entry entry_at(std::uint64_t at, const entry_header& header) {
  entry found;
  found.code.kind = header.kind;
  found.code.arch = static_cast<int>(header.arch);
  found.code.suffix = suffix_of(header);
  if (header.kind == ptx) found.code.isa = header.ptx_major % 100 * 100 + header.ptx_minor % 100;
  found.payload = {at + header.header_size, header.payload_size};
  found.unpacked_size = header.unpacked_size;
  found.debug = (header.flags & flag_debug) != 0;
  return found;
}

/// Reads the entries that fill `range`, given the first one's header. False if they are not valid,
/// or do not end exactly where it does.
inline bool read_entries(reader& in, extent range, entry_header header, container& entries) {
  for (std::uint64_t at = range.offset; at < range.end(); at = entries.back().payload.end()) {
    const std::uint64_t room = range.end() - at;
    if (room < sizeof header || entries.size() == limits::table) return false;
    if (!entries.empty() && !in.read_once(at, &header, sizeof header)) return false;
    if (!is_valid(header, room)) return false;
    entries.push_back(entry_at(at, header));
  }
  return true;
}

/// Reads the container at the start of `range`. Returns its size, or 0 if it is not valid.
inline std::uint64_t read_container(reader& in, extent range, container& entries) {
  entries.clear();
  // A library has thousands of containers, so both headers come in one read where there is room.
  struct {
    container_header header;
    entry_header first_entry;
  } start = {};
  if (range.size < sizeof start.header) return 0;
  const std::size_t read_size = range.size < sizeof start ? sizeof start.header : sizeof start;
  if (!in.read_once(range.offset, &start, read_size)) return 0;
  if (text_of(start.header.signature) != signature) return 0;

  const extent contents = {range.offset + sizeof start.header, start.header.entries_size};
  if (contents.size > range.size - sizeof start.header) return 0;
  if (!read_entries(in, contents, start.first_entry, entries)) return 0;
  return sizeof start.header + contents.size;
}

/// How many zeros `range` starts with, as some linkers put between containers. Returns 0 if there
/// are too many to be that.
inline std::uint64_t padding_size(reader& in, extent range) {
  constexpr std::uint64_t too_many = 64U << 10U;
  std::uint64_t size = 0;
  while (size < range.size && in.u8(range.offset + size) == 0) {
    if (++size == too_many) return 0;
  }
  return size;
}

/// Calls `visit(container, offset)` for each container of a section, until it returns false.
/// Returns false if the section is damaged.
template <class Visit>
bool walk(reader& in, extent section, Visit visit) {
  container entries;
  for (std::uint64_t at = section.offset; at < section.end();) {
    std::uint64_t size = read_container(in, section.from(at), entries);
    if (size == 0) {
      size = padding_size(in, section.from(at));
    } else if (!visit(entries, at)) {
      return true;
    }
    if (size == 0 || in.failed()) return false;
    at += size;
  }
  return true;
}

/// The version of the container's last PTX entry; unknown if it has none.
inline version ptx_version_in(const container& entries) {
  version found;
  for (const entry& item : entries) {
    if (item.code.kind == ptx) found = version{item.code.isa / 100, item.code.isa % 100};
  }
  return found;
}

}  // namespace fatbin

/// The version of the first PTX in a library of this system's format; unknown if it has none.
inline version first_ptx_version(reader& in) {
  version found;
  for (const section& part : native_sections(in)) {
    if (!fatbin::is_linked_section(part.name)) continue;
    fatbin::walk(in, part.range, [&](const fatbin::container& entries, std::uint64_t) {
      const version in_container = fatbin::ptx_version_in(entries);
      if (in_container.known()) found = in_container;
      return !found.known();
    });
  }
  return found;
}

CULOAD_END_DETAIL
