// Tells from its first bytes what a file is, where a library was expected.
#pragma once

#include <cuload/detail/os/elf_layout.hpp>

#include "image.hpp"
#include "pe/layout.hpp"

CULOAD_BEGIN_DETAIL

/// Enough of the file for the longest magic number.
inline string_view first_bytes(reader& in) {
  constexpr std::size_t longest_magic = 32;
  return in.bytes(0, at_most(in.size(), longest_magic));
}

/// Says what a file is, given that it is not in this system's format.
inline maybe_problem other_format(string_view start) {
  constexpr string_view mach_o_64_magic = "\xCF\xFA\xED\xFE";
  static constexpr struct {
    string_view magic;
    problem_kind kind;
    string_view system;
  } formats[] = {
      {elf::magic, problem_kind::other_system, "Linux"},
      {pe::magic, problem_kind::other_system, "Windows"},
      {mach_o_64_magic, problem_kind::other_system, "macOS"},
      {"!<arch>", problem_kind::static_archive, ""},
      {"version https://git-lfs", problem_kind::git_lfs_pointer, ""},
      {"lib", problem_kind::link_unpacked_as_text, ""},  // the name that the link led to
  };
  if (start.empty()) return problem(problem_kind::empty_file);
  for (const auto& format : formats) {
    if (starts_with(start, format.magic)) return problem(format.kind).with_found(format.system);
  }
  if (printable_length(start) != 0) return problem(problem_kind::text_file);
  return problem(problem_kind::unknown_format);
}

CULOAD_END_DETAIL
