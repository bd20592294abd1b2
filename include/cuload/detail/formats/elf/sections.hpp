// The sections of an ELF file. That file may be part of a larger one, as an archive's member and a
// fat binary's cubin are, so its own offsets count from the start of `whole`.
#pragma once

#include <cuload/detail/formats/image.hpp>
#include <cuload/detail/os/elf_layout.hpp>

CULOAD_BEGIN_DETAIL
namespace elf {

constexpr bool is_64_bit_little_endian(const identification& ident) {
  return ident.ei_class == elfclass64 && ident.ei_data == elfdata2lsb;
}

/// Whether `range` has room for an ELF header, and starts as one does.
inline bool starts_with_header(reader& in, extent range) {
  return range.size >= sizeof(elf64_ehdr) &&
         text_of(in.record<identification>(range.offset).ei_mag) == magic;
}

/// As the file header states it.
constexpr extent section_header_table(const elf64_ehdr& header) {
  return {header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize};
}

/// Two ranges within the ELF file.
struct section_tables {
  extent headers;
  extent names;
};

/// Empty if they are absent or not valid.
inline optional<section_tables> find_section_tables(reader& in, extent whole) {
  if (whole.size < sizeof(elf64_ehdr)) return std::nullopt;
  if (!is_64_bit_little_endian(in.record<identification>(whole.offset))) return std::nullopt;
  const auto header = in.record<elf64_ehdr>(whole.offset);
  if (header.e_shoff == 0) return std::nullopt;
  if (!fits_in({header.e_shoff, sizeof(elf64_shdr)}, whole.size)) return std::nullopt;

  // A count or an index that is too large for the file header is in the first section's header.
  const std::uint64_t first_at = whole.offset + header.e_shoff;
  std::uint64_t count = header.e_shnum;
  if (count == 0) count = in.field(first_at, &elf64_shdr::sh_size);
  std::uint64_t names_index = header.e_shstrndx;
  if (names_index == shn_xindex) names_index = in.field(first_at, &elf64_shdr::sh_link);
  if (count > limits::symbols || names_index >= count) return std::nullopt;

  section_tables tables;
  tables.headers = {header.e_shoff, count * sizeof(elf64_shdr)};
  if (!fits_in(tables.headers, whole.size)) return std::nullopt;
  const std::uint64_t names_header_at = first_at + names_index * sizeof(elf64_shdr);
  tables.names.offset = in.field(names_header_at, &elf64_shdr::sh_offset);
  tables.names.size = in.field(names_header_at, &elf64_shdr::sh_size);
  if (!fits_in(tables.names, whole.size)) return std::nullopt;
  return tables;
}

/// Sections are told apart by how their names start, and a function's may be very long.
inline constexpr std::size_t section_name_length = 24;

/// Empty if the header at `at` points outside the file or its table of names. Only the fields that
/// matter are read, since the others may lie in a block that is not needed otherwise.
inline optional<section> read_section(reader& in, extent whole, extent names, std::uint64_t at) {
  extent contents;
  if (in.field(at, &elf64_shdr::sh_type) != sht_nobits) {
    contents = {in.field(at, &elf64_shdr::sh_offset), in.field(at, &elf64_shdr::sh_size)};
  }
  const std::uint32_t sh_name = in.field(at, &elf64_shdr::sh_name);
  if (!fits_in(contents, whole.size) || sh_name >= names.size) return std::nullopt;

  const string_view name = in.bytes(whole.offset + names.offset + sh_name,
                                    at_most(names.size - sh_name, section_name_length));
  const std::uint64_t flags = in.field(at, &elf64_shdr::sh_flags);
  section found;
  found.name = text_before(name, '\0');
  found.range = {whole.offset + contents.offset, contents.size};
  found.is_data = (flags & shf_alloc) != 0 && (flags & shf_execinstr) == 0;
  return found;
}

/// The sections with the program's own code and data. Empty if there is no valid section table.
inline vector<section> sections(reader& in, extent whole) {
  const optional<section_tables> tables = find_section_tables(in, whole);
  if (!tables) return {};
  vector<section> found;
  const extent headers = tables->headers;
  for (std::uint64_t at = headers.offset; at < headers.end() && !in.failed();
       at += sizeof(elf64_shdr)) {
    const std::uint32_t type = in.field(whole.offset + at, &elf64_shdr::sh_type);
    if (type != sht_progbits && type != sht_nobits) continue;
    optional<section> next = read_section(in, whole, tables->names, whole.offset + at);
    if (!next) return {};
    found.push_back(*next);
  }
  return found;
}

}  // namespace elf
CULOAD_END_DETAIL
