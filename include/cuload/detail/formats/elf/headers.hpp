// Reads a 64-bit little-endian ELF library or program. Tables are found through the segments, as
// the loader finds them: patchelf moves them, and section headers may be gone.
#pragma once

#include "dynamic.hpp"
#include "sections.hpp"

CULOAD_BEGIN_DETAIL
namespace elf {

/// glibc numbers its extensions of the GNU ABI, and knows none above this.
inline constexpr std::uint8_t last_gnu_abi_version = 3;

inline bool is_linux_abi(const identification& ident) {
  if (ident.ei_osabi == elfosabi_gnu) return ident.ei_abiversion <= last_gnu_abi_version;
  return ident.ei_osabi == elfosabi_none && ident.ei_abiversion == 0;
}

inline bool has_zero_padding(const identification& ident) {
  for (const std::uint8_t byte : ident.ei_pad) {
    if (byte != 0) return false;
  }
  return true;
}

/// Whether ld.so takes a file for another machine's, and searches on. It stops at a file with any
/// other problem.
inline bool is_for_another_machine(reader& in, std::uint16_t machine) {
  if (in.size() < sizeof(elf64_ehdr)) return false;
  const auto header = in.record<elf64_ehdr>(0);
  const identification& ident = header.e_ident;
  if (text_of(ident.ei_mag) != magic) return false;
  if (ident.ei_class != elfclass64) return true;
  // It checks e_version before the machine, but only if all of e_ident is valid.
  const bool ident_is_valid = is_64_bit_little_endian(ident) && ident.ei_version == ev_current &&
                              is_linux_abi(ident) && has_zero_padding(ident);
  if (ident_is_valid && header.e_version != ev_current) return false;
  return header.e_machine != machine;
}

/// Checks that the file has a whole header, and is built for `machine`.
inline maybe_problem check_header(reader& in, std::uint16_t machine) {
  // A whole 32-bit header is shorter than a 64-bit one, and must not pass for a truncated file.
  if (in.size() < sizeof_elf32_ehdr) return truncated(in, sizeof(elf64_ehdr));
  const auto ident = in.record<identification>(0);
  if (ident.ei_class == elfclass32) return problem(problem_kind::built_for_32_bits);
  if (ident.ei_data == elfdata2msb) return problem(problem_kind::big_endian);
  if (in.size() < sizeof(elf64_ehdr)) return truncated(in, sizeof(elf64_ehdr));
  if (!is_64_bit_little_endian(ident) || ident.ei_version != ev_current) return damaged(in);

  const std::uint16_t e_machine = in.field(0, &elf64_ehdr::e_machine);
  if (e_machine != machine) return other_processor(e_machine, &os::processor::elf);
  if (!is_linux_abi(ident)) return problem(problem_kind::other_os_abi);
  if (!has_zero_padding(ident)) return damaged(in);
  if (in.field(0, &elf64_ehdr::e_version) != ev_current) return damaged(in);
  return {};
}

/// Fills in the address map, and finds the dynamic section. Each PT_LOAD must lie within the file:
/// the loader would map one that does not, and the process would end with SIGBUS.
inline maybe_problem read_segments(reader& in, const elf64_ehdr& header, image& out,
                                   extent& dynamic) {
  if (header.e_phentsize != sizeof(elf64_phdr)) return damaged(in);
  if (header.e_phnum > limits::segments) return damaged(in);
  const extent table = {header.e_phoff, header.e_phnum * sizeof(elf64_phdr)};
  if (!in.contains(table)) return truncated(in, table.end());

  for (std::uint64_t at = table.offset; at < table.end(); at += sizeof(elf64_phdr)) {
    const auto segment = in.record<elf64_phdr>(at);
    const extent contents = {segment.p_offset, segment.p_filesz};
    if (segment.p_type == pt_dynamic) dynamic = contents;
    if (segment.p_type != pt_load) continue;
    out.segment_displacements |= segment.p_vaddr ^ segment.p_offset;
    if (contents.size == 0) continue;
    if (!in.contains(contents)) return truncated(in, contents.end());
    out.addresses.add(segment.p_vaddr, contents);
  }
  return {};
}

/// Reads a library or a program that is built for `machine`.
inline maybe_problem read(reader& in, image& out, std::uint16_t machine) {
  if (auto wrong = check_header(in, machine)) return wrong;
  const auto header = in.record<elf64_ehdr>(0);
  if (header.e_type != et_exec && header.e_type != et_dyn) {
    return problem(problem_kind::object_file);
  }
  out.is_program = header.e_type == et_exec;

  extent dynamic;
  if (auto wrong = read_segments(in, header, out, dynamic)) return wrong;
  // The loader ignores the section headers, but they come last, so they show a cut at the end.
  const extent section_headers = section_header_table(header);
  if (section_headers.offset != 0 && !in.contains(section_headers)) {
    return truncated(in, section_headers.end());
  }

  const bool is_static_program = out.is_program && dynamic.size == 0;
  if (is_static_program) return {};
  if (!in.contains(dynamic) || dynamic.size > limits::table * sizeof(elf64_dyn)) return damaged(in);
  read_dynamic(in, dynamic, out);
  return damaged_if_failed(in);
}

}  // namespace elf
CULOAD_END_DETAIL
