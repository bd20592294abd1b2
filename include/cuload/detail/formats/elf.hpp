// The headers of a 64-bit little-endian ELF file. Tables are found through the segments, as the
// loader finds them: patchelf moves them, and section headers may be gone.
#pragma once

#include "image.hpp"

CULOAD_BEGIN_DETAIL
namespace elf {

inline constexpr string_view magic = "\177ELF";

inline maybe_problem check_machine(reader& in, std::uint16_t machine) {
  if (in.size() < 52) return truncated(in, 64);
  if (in.u8(4) == 1) return problem(problem_kind::built_for_32_bits);
  if (in.u8(5) == 2) return problem(problem_kind::big_endian);
  if (in.size() < 64) return truncated(in, 64);
  if (in.u8(4) != 2 || in.u8(5) != 1 || in.u8(6) != 1) return damaged(in);
  if (in.u16(18) != machine) return other_processor(in.u16(18), &os::processor::elf);
  if (in.u8(7) != 0 && in.u8(7) != 3) {
    return problem(problem_kind::other_os_abi);
  }
  return {};
}

/// Fills in the address map, and finds the dynamic section. Mapping a segment that the file does
/// not hold would end the process with SIGBUS.
inline maybe_problem read_segments(reader& in, image& out, extent& dynamic) {
  constexpr std::uint64_t header_size = 56;
  const extent table = {in.u64(32), in.u16(56) * header_size};
  if (in.u16(54) != header_size || table.size > 1024 * header_size) return damaged(in);
  if (!in.contains(table)) return truncated(in, table.end());
  for (std::uint64_t at = table.offset; at < table.end(); at += header_size) {
    const extent range = {in.u64(at + 8), in.u64(at + 32)};
    if (in.u32(at) == 2) dynamic = range;
    if (in.u32(at) != 1 || range.size == 0) continue;
    if (!in.contains(range)) return truncated(in, range.end());
    out.addresses.add(in.u64(at + 16), range);
  }
  const extent sections = {in.u64(40), std::uint64_t{in.u16(58)} * in.u16(60)};
  if (sections.offset != 0 && !in.contains(sections)) return truncated(in, sections.end());
  return {};
}

inline void read_version_needs(reader& in, image& out, std::uint64_t at) {
  for (std::size_t count = 0; at != 0 && !in.failed();) {
    const std::string library = in.text(out.strings_at + in.u32(at + 4));
    std::uint64_t item = at + in.u32(at + 8);
    for (unsigned left = in.u16(at + 2); left > 0 && ++count < limits::table && !in.failed();
         --left) {
      const bool weak = (in.u16(item + 4) & 2U) != 0;
      const auto index = static_cast<std::uint16_t>(in.u16(item + 6) & 0x7FFFU);
      if (!weak)
        out.version_needs.push_back({library, in.text(out.strings_at + in.u32(item + 8)), index});
      item += in.u32(item + 12);
    }
    if (++count >= limits::table) in.fail();
    at = in.u32(at + 12) == 0 ? 0 : at + in.u32(at + 12);
  }
}

inline void read_versions_defined(reader& in, image& out, std::uint64_t at) {
  while (at != 0 && !in.failed()) {
    out.versions_defined.push_back(in.text(out.strings_at + in.u32(at + in.u32(at + 12))));
    if (out.versions_defined.size() >= limits::table) in.fail();
    at = in.u32(at + 16) == 0 ? 0 : at + in.u32(at + 16);
  }
}

/// Whether all that the loader relocates, and calls at the start and the end, lies in the file.
inline bool tables_fit(reader& in, const image& file, extent dynamic) {
  std::uint64_t value[37] = {};  // by tag
  std::uint64_t relative = 0;
  for (std::uint64_t at = dynamic.offset; at < dynamic.end(); at += 16) {
    const std::uint64_t tag = in.u64(at);
    if (tag < std::size(value)) value[tag] = in.u64(at + 8);
    if (tag == 0x6FFFFFF9) relative = in.u64(at + 8);
  }
  const auto holds = [&](std::uint64_t address, std::uint64_t size) {
    const std::uint64_t start = file.addresses.offset(address);
    return size == 0 ||
           (in.contains({start, size}) && file.addresses.offset(address + size - 1) < in.size());
  };
  // The tags of an address and its size: RELA, JMPREL, RELR, INIT_ARRAY and FINI_ARRAY.
  constexpr unsigned tables[][2] = {{7, 8}, {23, 2}, {36, 35}, {25, 27}, {26, 28}};
  bool fit = (value[8] == 0 || value[9] == 24) && (value[2] == 0 || value[20] == 7) &&
             relative <= value[8] / 24;
  for (const auto& tags : tables) fit = fit && holds(value[tags[0]], value[tags[1]]);
  for (const std::uint64_t function : {value[12], value[13]})
    fit = fit && (function == 0 || holds(function, 1));
  return fit;
}

inline void read_dynamic(reader& in, image& out, extent dynamic) {
  std::uint64_t needs_at = 0;
  std::uint64_t defines_at = 0;
  const struct {
    std::uint64_t tag;
    std::uint64_t* offset;
  } tables[] = {{4, &out.hash_at},
                {5, &out.strings_at},
                {6, &out.symbols_at},
                {0x6FFFFEF5, &out.gnu_hash_at},
                {0x6FFFFFF0, &out.symbol_versions_at},
                {0x6FFFFFFC, &defines_at},
                {0x6FFFFFFE, &needs_at}};
  std::uint64_t end = dynamic.offset;
  for (; end < dynamic.end() && in.u64(end) != 0; end += 16) {
    const std::uint64_t tag = in.u64(end);
    for (const auto& table : tables) {
      if (table.tag == tag) *table.offset = out.addresses.offset(in.u64(end + 8));
    }
  }
  for (const auto& table : tables) {
    if (*table.offset >= in.size()) in.fail();
  }
  if (out.strings_at == 0 || out.symbols_at == 0 ||
      !tables_fit(in, out, {dynamic.offset, end - dynamic.offset}))
    in.fail();

  enum : std::uint64_t { needed = 1, soname = 14, rpath = 15, runpath = 29, flags_1 = 0x6FFFFFFB };
  constexpr std::uint64_t position_independent_program = 0x08000000;
  std::string paths;
  for (std::uint64_t at = dynamic.offset; at < end && !in.failed(); at += 16) {
    const std::uint64_t tag = in.u64(at);
    const std::uint64_t value = in.u64(at + 8);
    if (tag == needed) out.needed.push_back(in.text(out.strings_at + value));
    if (tag == soname) out.soname = in.text(out.strings_at + value);
    if (tag == flags_1 && (value & position_independent_program) != 0) out.is_program = true;
    if (tag == runpath || (tag == rpath && paths.empty())) {
      paths = in.text(out.strings_at + value, limits::rpath);
      out.rpath_is_inherited = tag == rpath;
    }
  }
  if (out.needed.size() > limits::needed || contains(out.needed, "")) in.fail();
  for (const string_view folder : split(paths, ":")) out.rpath.emplace_back(folder);
  read_version_needs(in, out, needs_at);
  read_versions_defined(in, out, defines_at);
}

/// Reads a library or a program that is built for `machine`.
inline maybe_problem read(reader& in, image& out, std::uint16_t machine) {
  if (auto wrong = check_machine(in, machine)) return wrong;
  const unsigned type = in.u16(16);
  if (type != 2 && type != 3) return problem(problem_kind::object_file);
  out.is_program = type == 2;
  extent dynamic;
  if (auto wrong = read_segments(in, out, dynamic)) return wrong;
  if (dynamic.size == 0 && out.is_program) return {};  // linked statically
  if (!in.contains(dynamic) || dynamic.size > limits::table * 16) return damaged(in);
  read_dynamic(in, out, dynamic);
  return in.failed() ? damaged(in) : std::nullopt;
}

/// The sections of the ELF file that occupies `whole`, which may be part of a larger file.
/// Empty if it has no sound section table.
inline std::vector<section> sections(reader& in, extent whole) {
  constexpr std::uint64_t header_size = 64;
  const auto within = [&](std::uint64_t offset, std::uint64_t size) {
    return offset <= whole.size && size <= whole.size - offset;
  };
  if (whole.size < 64 || in.u8(whole.offset + 4) != 2 || in.u8(whole.offset + 5) != 1) return {};
  const std::uint64_t start = in.u64(whole.offset + 40);
  if (start == 0 || !within(start, header_size)) return {};
  const std::uint64_t table = whole.offset + start;
  // A count or an index too large for the file header stands in the first section's.
  std::uint64_t count = in.u16(whole.offset + 60);
  std::uint64_t names = in.u16(whole.offset + 62);
  if (count == 0) count = in.u64(table + 32);
  if (names == 0xFFFF) names = in.u32(table + 40);
  if (count > limits::symbols || names >= count || !within(start, count * header_size)) return {};
  const extent text = {in.u64(table + names * header_size + 24),
                       in.u64(table + names * header_size + 32)};
  if (!within(text.offset, text.size)) return {};
  std::vector<section> found;
  for (std::uint64_t at = table; at < table + count * header_size && !in.failed();
       at += header_size) {
    const bool zeros = in.u32(at + 4) == 8;       // it has no bytes in the file
    if (in.u32(at + 4) != 1 && !zeros) continue;  // only program data is of interest
    const extent range = zeros ? extent{} : extent{in.u64(at + 24), in.u64(at + 32)};
    if (!within(range.offset, range.size) || in.u32(at) >= text.size) return {};
    // Sections are told apart by how their names start, and a function's may be very long.
    const auto length =
        static_cast<std::size_t>((std::min<std::uint64_t>)(text.size - in.u32(at), 15));
    const std::string name = in.bytes(whole.offset + text.offset + in.u32(at), length);
    found.push_back({name.substr(0, name.find('\0')),
                     {whole.offset + range.offset, range.size},
                     (in.u64(at + 8) & 6U) == 2});
  }
  return found;
}

}  // namespace elf
CULOAD_END_DETAIL
