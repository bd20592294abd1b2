// Reads a 64-bit Windows DLL or program, on any host.
#pragma once

#include "sections.hpp"

CULOAD_BEGIN_DETAIL
namespace pe {

/// Checks that the DOS header leads to NT headers.
inline maybe_problem check_signature(reader& in) {
  if (in.size() < sizeof(image_dos_header)) return truncated(in, sizeof(image_dos_header));
  // The signature, the file header, and the optional header's magic and linker version.
  constexpr std::uint64_t least_size = offsetof(image_nt_headers64, optional_header) +
                                       offsetof(image_optional_header64, size_of_code);
  const extent nt_headers = {in.field(0, &image_dos_header::e_lfanew), least_size};
  if (!in.contains(nt_headers)) return truncated(in, nt_headers.end());
  if (in.field(nt_headers.offset, &image_nt_headers64::signature) != image_nt_signature) {
    return damaged(in);
  }
  return {};
}

/// The data directories, which say where an image's tables lie.
class data_directories {
 public:
  data_directories(reader& in, std::uint64_t optional_header_at)
      : in_(in), header_at_(optional_header_at) {}

  /// 0 if the image has no such table.
  rva address(std::uint32_t index) {
    if (index >= in_.field(header_at_, &image_optional_header64::number_of_rva_and_sizes)) return 0;
    return in_.field(entry_at(index), &image_data_directory::virtual_address);
  }

  /// Only for a table that has an address.
  std::uint32_t size(std::uint32_t index) {
    return in_.field(entry_at(index), &image_data_directory::size);
  }

 private:
  [[nodiscard]] std::uint64_t entry_at(std::uint32_t index) const {
    return header_at_ + offsetof(image_optional_header64, data_directory) +
           index * sizeof(image_data_directory);
  }

  reader& in_;
  std::uint64_t header_at_;
};

inline void read_export_directory(reader& in, rva directory, image& out) {
  out.exports_at = out.addresses.offset(directory);
  const rva name = in.field(out.exports_at, &image_export_directory::name);
  if (name != 0) out.soname = in.text(out.addresses.offset(name));
}

inline void add_needed(reader& in, rva dll_name, rva lookup_table, image& out) {
  out.needed.push_back(in.text(out.addresses.offset(dll_name)));
  out.import_lists.push_back(out.addresses.offset(lookup_table));
  if (out.needed.size() > limits::needed || out.needed.back().empty()) in.fail();
}

inline void read_import_directory(reader& in, rva directory, image& out) {
  using descriptor = image_import_descriptor;
  for (std::uint64_t at = out.addresses.offset(directory);; at += sizeof(descriptor)) {
    const rva dll_name = in.field(at, &descriptor::name);
    if (dll_name == 0 || in.failed()) return;
    rva lookup_table = in.field(at, &descriptor::original_first_thunk);
    // Some linkers leave out the lookup table, and keep the names in the address table.
    if (lookup_table == 0) lookup_table = in.field(at, &descriptor::first_thunk);
    add_needed(in, dll_name, lookup_table, out);
  }
}

inline void read_delay_import_directory(reader& in, rva directory, image& out) {
  using descriptor = image_delayload_descriptor;
  for (std::uint64_t at = out.addresses.offset(directory);; at += sizeof(descriptor)) {
    const rva dll_name = in.field(at, &descriptor::dll_name_rva);
    if (dll_name == 0 || in.failed()) return;
    add_needed(in, dll_name, in.field(at, &descriptor::import_name_table_rva), out);
    out.delayed.push_back(out.needed.back());
  }
}

/// `out.addresses` must be filled in already.
inline void read_directories(reader& in, std::uint64_t optional_header_at, image& out) {
  data_directories directories(in, optional_header_at);
  if (const rva table = directories.address(image_directory_entry_export)) {
    read_export_directory(in, table, out);
  }
  if (const rva table = directories.address(image_directory_entry_resource)) {
    out.resources = {out.addresses.offset(table), directories.size(image_directory_entry_resource)};
  }
  if (const rva table = directories.address(image_directory_entry_import)) {
    read_import_directory(in, table, out);
  }
  if (const rva table = directories.address(image_directory_entry_delay_import)) {
    read_delay_import_directory(in, table, out);
  }
}

/// Reads a DLL or a program that is built for `machine`.
inline maybe_problem read(reader& in, image& out, std::uint16_t machine) {
  if (auto wrong = check_signature(in)) return wrong;
  const std::uint64_t header_at = file_header_offset(in);
  const auto header = in.record<image_file_header>(header_at);
  if (header.machine != machine) return other_processor(header.machine, &os::processor::pe);
  const std::uint64_t optional_header_at = header_at + sizeof header;
  if (in.field(optional_header_at, &image_optional_header64::magic) !=
      image_nt_optional_hdr64_magic) {
    return problem(problem_kind::built_for_32_bits);
  }
  if (header.number_of_sections > limits::segments) return damaged(in);

  section_list sections;
  if (auto wrong = read_sections(in, in.whole(), header_at, sections)) return wrong;
  out.addresses = std::move(sections.addresses);
  out.is_program = (header.characteristics & image_file_dll) == 0;
  read_directories(in, optional_header_at, out);
  return damaged_if_failed(in);
}

}  // namespace pe
CULOAD_END_DETAIL
