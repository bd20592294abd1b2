// Finds the device code in a file of any kind, on any host.
#pragma once

#include "archive.hpp"
#include "cubin.hpp"
#include "sections.hpp"

CULOAD_BEGIN_DETAIL

inline maybe_problem read_code_in_coff(reader& in, extent object, file_code& out) {
  pe::section_list found;
  if (auto wrong = pe::read_sections(in, object, object.offset, found)) return wrong;
  return read_code_in_sections(in, found.sections, out);
}

/// An object of any other format, such as LLVM's bitcode, is passed over.
inline maybe_problem read_code_in_object(reader& in, extent object, file_code& out) {
  if (pe::is_object(in, object)) return read_code_in_coff(in, object, out);
  if (!elf::starts_with_header(in, object)) return {};
  const vector<section> sections = elf::sections(in, object);
  if (sections.empty()) out.has_sections = false;
  return read_code_in_sections(in, sections, out);
}

inline maybe_problem read_code_in_archive(reader& in, file_code& out) {
  return archive::for_each_member(
      in, [&](extent member) { return read_code_in_object(in, member, out); });
}

/// A file that is a fat binary is laid out as the section of linked code is.
inline maybe_problem read_code_in_fatbin(reader& in, file_code& out) {
  section whole;
  whole.name = ".nv_fatbin";
  whole.range = in.whole();
  return read_code_in_sections(in, {whole}, out);
}

inline maybe_problem read_code_in_pe(reader& in, file_code& out) {
  if (auto wrong = pe::check_signature(in)) return wrong;
  const std::uint64_t header_at = pe::file_header_offset(in);
  pe::section_list found;
  if (auto wrong = pe::read_sections(in, in.whole(), header_at, found)) return wrong;

  // Only the name is of interest, so the file may be for any processor, or not loadable at all.
  image file;
  const maybe_problem wrong =
      pe::read(in, file, in.field(header_at, &pe::image_file_header::machine));
  if (!wrong) out.soname = file.soname;
  out.is_dll = true;
  return read_code_in_sections(in, found.sections, out);
}

inline void read_code_in_cubin(reader& in, const elf::elf64_ehdr& header, file_code& out) {
  fatbin::entry whole;
  whole.code = cubin::target_of(in, header);
  whole.payload = in.whole();
  container_traits traits;
  traits.has_code = may_have_code(in, whole, fatbin::counts_as_code::functions_and_variables);
  out.loaded.add({whole}, traits);
}

inline maybe_problem read_code_in_elf(reader& in, file_code& out) {
  if (in.size() < sizeof(elf::elf64_ehdr)) return truncated(in, sizeof(elf::elf64_ehdr));
  const auto header = in.record<elf::elf64_ehdr>(0);
  const extent section_headers = elf::section_header_table(header);
  if (elf::is_64_bit_little_endian(header.e_ident) && !in.contains(section_headers)) {
    return truncated(in, section_headers.end());
  }
  if (header.e_machine == elf::em_cuda) {
    read_code_in_cubin(in, header, out);
    return {};
  }

  // Only the name is of interest, so the file may be for any processor, or an object.
  image file;
  maybe_problem wrong = elf::read(in, file, header.e_machine);
  if (wrong && wrong->kind == problem_kind::truncated) return wrong;
  out.soname = file.soname;
  return read_code_in_object(in, in.whole(), out);
}

inline maybe_problem read_code_by_format(reader& in, file_code& out) {
  const string_view start = first_bytes(in);
  if (starts_with(start, archive::magic)) return read_code_in_archive(in, out);
  if (starts_with(start, fatbin::magic)) return read_code_in_fatbin(in, out);
  if (starts_with(start, pe::magic)) return read_code_in_pe(in, out);
  if (starts_with(start, elf::magic)) return read_code_in_elf(in, out);
  if (pe::is_object(in, in.whole())) return read_code_in_coff(in, in.whole(), out);
  if (starts_with(start, archive::thin_magic))
    return problem(problem_kind::thin_archive)
        .saying("{subject}is a thin archive: read the objects that it names");
  if (in.failed()) return damaged(in);
  if (start.empty()) return problem(problem_kind::empty_file);
  return problem(problem_kind::unknown_code_format)
      .saying("{subject}is not an ELF or PE file, an archive, a fat binary or a cubin");
}

/// Counts the code in a library, a program, an object, an archive, a fat binary or a cubin.
inline maybe_problem read_device_code(reader& in, file_code& out) {
  if (auto wrong = read_code_by_format(in, out)) return wrong;
  return damaged_if_failed(in);
}

/// Finds the containers that lie outside the standard sections: all of cuFFT's kernels do. It reads
/// every byte of `ranges`, so it is kept for when the answer depends on it.
inline code_tally scan_for_code(reader& in, const vector<extent>& ranges,
                                const code_question& is_enough = {}) {
  code_tally found;
  fatbin::container entries;
  std::uint64_t end_of_last = 0;  // a signature before this is in a container that was counted
  std::size_t headers_read = 0;
  const auto count_container = [&](extent rest) {
    const std::uint64_t size = fatbin::read_container(in, rest, entries);
    if (size == 0) return;
    container_traits traits;
    traits.has_code = !entries.empty();
    found.add(entries, traits);
    end_of_last = rest.offset + size;
  };
  const auto goes_on = [&] {
    return !found.too_large() && headers_read < limits::symbols &&
           !(is_enough && (*is_enough)(found));
  };
  for (const extent& range : ranges) {
    if (!goes_on()) break;
    in.scan(range, fatbin::signature, fatbin::signature.size(), [&](std::uint64_t at, string_view) {
      if (at >= end_of_last) count_container(range.from(at));
      headers_read += entries.size() + 1;
      return goes_on();
    });
  }
  return found;
}

CULOAD_END_DETAIL
