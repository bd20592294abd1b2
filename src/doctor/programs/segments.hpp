// What an ELF file asks of the kernel and of ld.so, beyond its libraries.
#pragma once

#include <cuload/detail/files/snapshot.hpp>

CULOAD_BEGIN_DETAIL

/// Empty if the valid file has none, as a DLL has not.
inline optional<elf::elf64_phdr> find_segment(file_cache& files, const library_file& file,
                                              std::uint32_t type) {
  reader& in = files.reader_of(*file.contents);
  if (!starts_with(first_bytes(in), elf::magic)) return std::nullopt;
  const auto header = in.record<elf::elf64_ehdr>(0);
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    const auto segment =
        in.record<elf::elf64_phdr>(header.e_phoff + index * sizeof(elf::elf64_phdr));
    if (segment.p_type == type) return segment;
  }
  return std::nullopt;
}

/// The loader that a program names; empty for a static one.
inline string interpreter_of(file_cache& files, const library_file& program) {
  constexpr std::uint32_t pt_interp = 3;
  const optional<elf::elf64_phdr> segment = find_segment(files, program, pt_interp);
  return segment ? files.reader_of(*program.contents).text(segment->p_offset) : "";
}

inline bool needs_executable_stack(file_cache& files, const library_file& file) {
  constexpr std::uint32_t pt_gnu_stack = 0x6474e551;
  const optional<elf::elf64_phdr> segment = find_segment(files, file, pt_gnu_stack);
  return segment && (segment->p_flags & elf::pf_x) != 0;
}

/// From glibc 2.41 on, dlopen does not make the stack executable. It may be so from the start.
inline bool dlopen_refuses_executable_stack() {
  return os::glibc_version() >= version{2, 41} &&
         !contains(os::variable_text("GLIBC_TUNABLES"), "glibc.rtld.execstack=2");
}

CULOAD_END_DETAIL
