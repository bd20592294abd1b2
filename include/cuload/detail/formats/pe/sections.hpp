// The sections of a Windows program, DLL or object file.
#pragma once

#include <cstddef>

#include <cuload/detail/formats/image.hpp>

#include "layout.hpp"

CULOAD_BEGIN_DETAIL
namespace pe {

/// Whether the header at `at` starts as that of a /bigobj object does.
inline bool has_bigobj_signature(reader& in, std::uint64_t at) {
  const std::uint16_t sig1 = in.field(at, &anon_object_header_bigobj::sig1);
  const std::uint16_t sig2 = in.field(at, &anon_object_header_bigobj::sig2);
  return sig1 == os::image_file_machine_unknown && sig2 == import_object_hdr_sig2;
}

/// Whether `range` is a COFF object for a 64-bit processor. Objects have no magic number.
inline bool is_object(reader& in, extent range) {
  if (range.size < sizeof(anon_object_header_bigobj)) return false;
  if (has_bigobj_signature(in, range.offset)) {
    // The members of an import library have that signature too, with an older version.
    return in.field(range.offset, &anon_object_header_bigobj::version) == bigobj_version;
  }
  const std::uint16_t machine = in.field(range.offset, &image_file_header::machine);
  if (machine != os::image_file_machine_amd64 && machine != os::image_file_machine_arm64) {
    return false;
  }
  return in.field(range.offset, &image_file_header::size_of_optional_header) == 0;
}

/// Where an image's DOS header says that its file header is.
inline std::uint64_t file_header_offset(reader& in) {
  const std::uint64_t nt_headers_at = in.field(0, &image_dos_header::e_lfanew);
  return nt_headers_at + offsetof(image_nt_headers64, file_header);
}

/// What both kinds of file header say of the sections.
struct section_tables {
  std::uint64_t count = 0;
  std::uint64_t headers_at = 0;
  std::uint64_t strings_at = 0;
};

inline section_tables find_section_tables(reader& in, extent whole, std::uint64_t header_at) {
  section_tables tables;
  if (has_bigobj_signature(in, header_at)) {
    const auto header = in.record<anon_object_header_bigobj>(header_at);
    tables.count = header.number_of_sections;
    tables.headers_at = header_at + sizeof header;
    tables.strings_at = whole.offset + header.pointer_to_symbol_table +
                        header.number_of_symbols * sizeof_image_symbol_ex;
    return tables;
  }
  const auto header = in.record<image_file_header>(header_at);
  tables.count = header.number_of_sections;
  tables.headers_at = header_at + sizeof header + header.size_of_optional_header;
  tables.strings_at = whole.offset + header.pointer_to_symbol_table +
                      header.number_of_symbols * image_sizeof_symbol;
  return tables;
}

/// The first 8 bytes of the name, which is all that an image keeps. An object keeps a longer name
/// in its string table.
inline string section_name(reader& in, const image_section_header& header,
                           std::uint64_t strings_at) {
  string_view name(header.name, image_sizeof_short_name);
  if (starts_with(name, "/")) {
    const extent long_name = {strings_at + leading_number(name.substr(1)), image_sizeof_short_name};
    if (in.contains(long_name)) name = in.bytes(long_name.offset, image_sizeof_short_name);
  }
  return text_before(name, '\0');
}

constexpr bool is_data(const image_section_header& header) {
  return (header.characteristics & image_scn_cnt_initialized_data) != 0 &&
         (header.characteristics & image_scn_cnt_code) == 0;
}

/// The sections that have bytes in the file.
struct section_list {
  vector<section> sections;
  address_map addresses;
};

/// Reads the sections of the image or object that occupies `whole`, and has its file header at
/// `header_at`.
inline maybe_problem read_sections(reader& in, extent whole, std::uint64_t header_at,
                                   section_list& out) {
  const section_tables tables = find_section_tables(in, whole, header_at);
  const extent headers = {tables.headers_at, tables.count * sizeof(image_section_header)};
  if (headers.end() > whole.end()) return truncated(in, headers.end());
  if (tables.count > limits::symbols) return damaged(in);

  for (std::uint64_t at = headers.offset; at < headers.end(); at += sizeof(image_section_header)) {
    if (in.field(at, &image_section_header::pointer_to_raw_data) == 0) continue;
    if (in.field(at, &image_section_header::size_of_raw_data) == 0) continue;
    const auto header = in.record<image_section_header>(at);
    extent contents = {whole.offset + header.pointer_to_raw_data, header.size_of_raw_data};
    if (contents.end() > whole.end()) return truncated(in, contents.end());
    if (header.virtual_size != 0) contents.size = at_most(contents.size, header.virtual_size);
    out.sections.push_back(
        {section_name(in, header, tables.strings_at), contents, is_data(header)});
    out.addresses.add(header.virtual_address, contents);
  }
  return damaged_if_failed(in);
}

}  // namespace pe
CULOAD_END_DETAIL
