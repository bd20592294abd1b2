// Lists the containers and entries of NVIDIA's fat binaries. That needs no decompressor.
#pragma once

#include <cuload/detail/formats/native.hpp>

#include "entries.hpp"

CULOAD_BEGIN_DETAIL
namespace fatbin {

/// Reads the container at the start of `range`. Returns its size, or 0 if it is not valid.
inline std::uint64_t read_container(reader& in, extent range, container& entries) {
  entries.clear();
  header_reader headers(in, range);
  const auto header = headers.record<container_header>(range.offset);
  if (!header || text_of(header->signature) != signature) return 0;

  const extent contents = {range.offset + sizeof(container_header), header->entries_size};
  if (contents.size > range.size - sizeof(container_header)) return 0;
  if (!read_entries(headers, contents, entries)) return 0;
  return sizeof(container_header) + contents.size;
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
inline bool walk(reader& in, extent section,
                 function_ref<bool(const container&, std::uint64_t)> visit) {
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
