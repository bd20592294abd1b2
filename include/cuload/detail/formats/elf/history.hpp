// The sizes that an ELF file had before patchelf or strip rewrote it, as its layout still shows.
//
// The linker writes the segments, then the sections that are not loaded, then the section headers.
// patchelf leaves all that in place, and appends a segment for the tables that have to grow. strip
// moves what is not loaded behind the last segment. Many of NVIDIA's files have been through
// patchelf before they are shipped, so a file may have been edited several times.
#pragma once

#include "sections.hpp"

CULOAD_BEGIN_DETAIL
namespace elf {

struct file_layout {
  vector<extent> segments;      // PT_LOAD
  vector<elf64_shdr> sections;  // those that have bytes in the file
  std::uint64_t section_headers_size = 0;
};

/// The file must have passed `read`.
inline file_layout read_layout(reader& in) {
  file_layout layout;
  const auto header = in.record<elf64_ehdr>(0);
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = in.record<elf64_phdr>(header.e_phoff + index * sizeof(elf64_phdr));
    const extent contents = {segment.p_offset, segment.p_filesz};
    if (segment.p_type == pt_load && in.contains(contents)) layout.segments.push_back(contents);
  }
  const optional<section_tables> tables = find_section_tables(in, in.whole());
  if (!tables || tables->headers.size > limits::segments * sizeof(elf64_shdr)) return layout;
  const extent headers = tables->headers;
  layout.section_headers_size = headers.size;
  for (std::uint64_t at = headers.offset; at < headers.end(); at += sizeof(elf64_shdr)) {
    const auto entry = in.record<elf64_shdr>(at);
    const bool has_bytes = entry.sh_type != sht_nobits && entry.sh_size != 0;
    if (has_bytes && in.contains({entry.sh_offset, entry.sh_size}))
      layout.sections.push_back(entry);
  }
  return layout;
}

constexpr bool is_loaded(const elf64_shdr& entry) { return (entry.sh_flags & shf_alloc) != 0; }

/// The size of the linker's output, if its last segment ended at `segment_end`.
inline std::uint64_t linked_size(const file_layout& layout, std::uint64_t segment_end) {
  constexpr std::uint64_t largest_alignment = 4096;
  std::uint64_t end = segment_end;
  for (const elf64_shdr& entry : layout.sections) {
    if (is_loaded(entry)) continue;
    const auto alignment = std::clamp<std::uint64_t>(entry.sh_addralign, 1, largest_alignment);
    end = round_up(end, alignment) + entry.sh_size;
  }
  return round_up(end, alignof(std::uint64_t)) + layout.section_headers_size;
}

/// Whether patchelf would have left a file of `size` with its last table ending at `end`. It pads
/// each table to 8 bytes, and newer releases add one byte to the file.
constexpr bool is_padded_end(std::uint64_t end, std::uint64_t size) {
  const std::uint64_t padded = round_up(end, alignof(std::uint64_t));
  return size >= end && size <= padded + 1;
}

/// Whether `offset` lies in a segment that has none of the program's own code or data.
inline bool is_in_appended_segment(const file_layout& layout, std::uint64_t offset) {
  for (const extent segment : layout.segments) {
    if (offset - segment.offset >= segment.size) continue;
    return none_of(layout.sections, [&](const auto& entry) {
      return entry.sh_type == sht_progbits && entry.sh_offset - segment.offset < segment.size;
    });
  }
  return false;
}

/// Newer releases of patchelf lengthen the segment that an earlier run appended. The old end then
/// shows only as the start of the zeros that fill its page.
inline bool is_start_of_filling(reader& in, const file_layout& layout, std::uint64_t size) {
  constexpr std::uint64_t smallest_page = 4096;
  constexpr std::size_t longest_zero_ending = 3 * sizeof(elf64_dyn);  // DT_NULL, and padding
  const extent filling = {size, round_up(size, smallest_page) - size};
  if (layout.sections.empty() || size < longest_zero_ending) return false;
  if (!is_in_appended_segment(layout, size) || !in.contains(filling)) return false;
  for (const elf64_shdr& entry : layout.sections) {
    if (size - entry.sh_offset < entry.sh_size) return false;
  }
  const string_view before = in.bytes(size - longest_zero_ending, longest_zero_ending);
  const string_view behind = in.bytes(size, static_cast<std::size_t>(filling.size));
  return before.find_first_not_of('\0') != npos && behind.find_first_not_of('\0') == npos;
}

/// Whether the layout shows that the file once had this size. It cannot, once strip has removed a
/// section. The file must have passed `read`.
inline bool once_had_size(reader& in, std::uint64_t size) {
  const file_layout layout = read_layout(in);
  for (const extent segment : layout.segments) {
    if (is_padded_end(segment.end(), size)) return true;
    if (!layout.sections.empty() && linked_size(layout, segment.end()) == size) return true;
  }
  return is_start_of_filling(in, layout, size);
}

/// patchelf shortens or removes an RPATH in place, and the file keeps its size. What is left of the
/// old one stays among the dynamic strings: a row of X behind the new one, or a string that nothing
/// refers to. A row of X elsewhere is from an RPATH that grew, as in many files that NVIDIA ships.
inline bool has_remains_of_rpath(reader& in, const image& file) {
  const bool has_rpath = file.rpath_at != 0 && in.u8(file.rpath_at) != 0;
  for (const elf64_shdr& entry : read_layout(in).sections) {
    if (entry.sh_offset != file.strings_at || entry.sh_size > limits::names) continue;
    std::string table(static_cast<std::size_t>(entry.sh_size), '\0');
    in.read_once(entry.sh_offset, table.data(), table.size());
    bool follows_path = false;
    for (string_view rest = table; !rest.empty();) {
      const string_view text = take_until(rest, {"\0", 1});
      if (text.empty()) continue;
      if (follows_path && text.find_first_not_of('X') == npos) return true;
      follows_path = text.find_first_of("/$") != npos;
      if (!has_rpath && contains(text, "$ORIGIN")) return true;
    }
  }
  return false;
}

/// Whether there is a full symbol table for strip to remove, and perhaps debug information.
inline bool is_unstripped(reader& in) {
  const vector<elf64_shdr> all = read_layout(in).sections;
  return any_of(all, [](const elf64_shdr& entry) { return entry.sh_type == sht_symtab; });
}

/// The bytes of the program's own code and data, which neither tool adds to.
inline std::uint64_t program_size(reader& in) {
  std::uint64_t total = 0;
  for (const elf64_shdr& entry : read_layout(in).sections) {
    if (entry.sh_type == sht_progbits && is_loaded(entry)) total += entry.sh_size;
  }
  return total;
}

}  // namespace elf
CULOAD_END_DETAIL
