// A library in this system's own format, whichever that is.
#pragma once

#include "elf.hpp"
#include "elf_symbols.hpp"
#include "pe.hpp"

CULOAD_BEGIN_DETAIL

/// Says what a file is, given that it is not in this system's format.
inline maybe_problem other_format(string_view start) {
  static constexpr struct {
    string_view magic;
    problem_kind kind;
    string_view system;
  } formats[] = {
      {elf::magic, problem_kind::other_system, "Linux"},
      {pe::magic, problem_kind::other_system, "Windows"},
      {"\xCF\xFA\xED\xFE", problem_kind::other_system, "macOS"},
      {"!<arch>", problem_kind::static_archive, ""},
      {"version https://git-lfs", problem_kind::git_lfs_pointer, ""},
      {"lib", problem_kind::link_unpacked_as_text, ""},
  };
  if (start.empty()) return problem(problem_kind::empty_file);
  for (const auto& format : formats) {
    if (starts_with(start, format.magic)) return problem(format.kind).with_found(format.system);
  }
  const bool text = printable_length(start) != 0;
  return problem(text ? problem_kind::text_file : problem_kind::unknown_format);
}

inline std::string first_bytes(reader& in) {
  return in.bytes(0, static_cast<std::size_t>((std::min<std::uint64_t>)(in.size(), 32)));
}

inline maybe_problem read_image(reader& in, image& out) {
  const std::string start = first_bytes(in);
  if (in.failed()) return damaged(in);
  if (!starts_with(start, os::windows ? pe::magic : elf::magic)) return other_format(start);
  return os::windows ? pe::read(in, out, os::cpu.pe) : elf::read(in, out, os::cpu.elf);
}

inline strings imports_from(reader& in, const image& file, string_view library) {
  return os::windows ? pe::imports(in, file, library) : elf::imports(in, file, library);
}

inline bool exports(reader& in, const image& file, string_view name) {
  return os::windows ? pe::exports(in, file, name) : elf::exports(in, file, name);
}

/// The version that the file's format states: a DLL's resources have one. Unknown for ELF.
inline version resource_version(reader& in, const image& file) {
  return os::windows ? pe::described_version(in, file) : version{};
}

inline std::vector<section> native_sections(reader& in) {
  if (!os::windows) return elf::sections(in, {0, in.size()});
  std::vector<section> sections;
  address_map unused;
  pe::read_sections(in, {0, in.size()}, in.u32(60) + 4ULL, sections, unused);
  return sections;
}

/// Where the file keeps its string constants. Empty if that cannot be told.
inline extent constants(reader& in) {
  for (const section& part : native_sections(in)) {
    if (part.name == ".rodata" || part.name == ".rdata") {
      return {part.range.offset, (std::min)(part.range.size, limits::scan)};
    }
  }
  return {};
}

CULOAD_END_DETAIL
