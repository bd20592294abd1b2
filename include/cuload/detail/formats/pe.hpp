// Windows programs, DLLs and object files, on any host.
#pragma once

#include "image.hpp"

CULOAD_BEGIN_DETAIL
namespace pe {

inline constexpr string_view magic = "MZ";

/// The sections that follow the COFF header at `header`, in the file that occupies `whole`. An
/// object file keeps long names in its string table; an image cuts them to 8 bytes.
inline maybe_problem read_sections(reader& in, extent whole, std::uint64_t header,
                                   std::vector<section>& found, address_map& addresses) {
  constexpr std::uint64_t header_size = 40;
  const bool big = in.u32(header) == 0xFFFF0000;  // an object compiled with /bigobj
  const std::uint64_t count = big ? in.u32(header + 44) : in.u16(header + 2);
  const extent table = {header + (big ? 56U : 20U + in.u16(header + 16)), count * header_size};
  const std::uint64_t names = whole.offset + in.u32(header + (big ? 48 : 8)) +
                              in.u32(header + (big ? 52 : 12)) * (big ? 20ULL : 18ULL);
  if (table.end() > whole.end()) return truncated(in, table.end());
  if (count > limits::symbols) return damaged(in);
  for (std::uint64_t at = table.offset; at < table.end(); at += header_size) {
    extent range = {whole.offset + in.u32(at + 20), in.u32(at + 16)};
    if (range.offset == whole.offset || range.size == 0) continue;
    if (range.end() > whole.end()) return truncated(in, range.end());
    if (in.u32(at + 8) != 0) range.size = (std::min<std::uint64_t>)(range.size, in.u32(at + 8));
    std::string name = in.bytes(at, 8);
    if (name[0] == '/') {
      const std::uint64_t long_name = names + leading_number(name.substr(1));
      if (in.contains({long_name, 8})) name = in.bytes(long_name, 8);
    }
    found.push_back({name.substr(0, name.find('\0')), range, (in.u32(at + 36) & 0x60U) == 0x40});
    addresses.add(in.u32(at + 12), range);
  }
  return in.failed() ? damaged(in) : std::nullopt;
}

/// Finds the COFF header of an image.
inline maybe_problem find_header(reader& in, std::uint64_t& header) {
  if (in.size() < 64) return truncated(in, 64);
  header = in.u32(60) + 4ULL;
  if (!in.contains({header, 24})) return truncated(in, header + 24);
  return in.u32(header - 4) == 0x4550 ? std::nullopt : damaged(in);
}

/// Reads a table of import descriptors, of which `name` and `list` are fields.
inline void read_imports(reader& in, image& out, std::uint32_t table, unsigned size, unsigned name,
                         unsigned list) {
  if (table == 0) return;
  for (std::uint64_t at = out.addresses.offset(table); in.u32(at + name) != 0 && !in.failed();
       at += size) {
    out.needed.push_back(in.text(out.addresses.offset(in.u32(at + name))));
    // Some linkers leave out the list of names, and keep them in the address table.
    out.import_lists.push_back(
        out.addresses.offset(in.u32(at + (in.u32(at + list) != 0 ? list : 16))));
    if (out.needed.size() > limits::needed || out.needed.back().empty()) in.fail();
  }
}

/// Reads a DLL or a program that is built for `machine`.
inline maybe_problem read(reader& in, image& out, std::uint16_t machine) {
  std::uint64_t header = 0;
  if (auto wrong = find_header(in, header)) return wrong;
  if (in.u16(header) != machine) return other_processor(in.u16(header), &os::processor::pe);
  if (in.u16(header + 20) != 0x20B) return problem(problem_kind::built_for_32_bits);
  if (in.u16(header + 2) > 1024) return damaged(in);
  std::vector<section> sections;
  if (auto wrong = read_sections(in, {0, in.size()}, header, sections, out.addresses)) return wrong;
  out.is_program = (in.u16(header + 18) & 0x2000U) == 0;

  const auto directory = [&](std::uint64_t index, unsigned field = 0) {
    return index < in.u32(header + 128) ? in.u32(header + 132 + index * 8 + field) : 0;
  };
  if (directory(0) != 0) {
    out.exports_at = out.addresses.offset(directory(0));
    const std::uint32_t name = in.u32(out.exports_at + 12);
    if (name != 0) out.soname = in.text(out.addresses.offset(name));
  }
  if (directory(2) != 0) out.resources = {out.addresses.offset(directory(2)), directory(2, 4)};
  read_imports(in, out, directory(1), 20, 12, 0);
  const auto bound_at_load = static_cast<std::ptrdiff_t>(out.needed.size());
  read_imports(in, out, directory(13), 32, 4, 16);
  out.delayed.assign(out.needed.begin() + bound_at_load, out.needed.end());
  return in.failed() ? damaged(in) : std::nullopt;
}

/// What is imported by name from `library`.
inline strings imports(reader& in, const image& file, string_view library) {
  strings names;
  std::size_t count = 0;
  for (std::size_t i = 0; i < file.needed.size(); ++i) {
    if (lower(file.needed[i]) != lower(library)) continue;
    for (std::uint64_t at = file.import_lists[i]; in.u64(at) != 0 && !in.failed(); at += 8) {
      const bool by_number = in.u64(at) >> 63U != 0;
      if (!by_number) names.push_back(in.text(file.addresses.offset(in.u32(at)) + 2));
      if (++count > limits::symbols) in.fail();
    }
  }
  return names;
}

/// The names are sorted, and the loader too searches by halves.
inline bool exports(reader& in, const image& file, string_view name) {
  if (file.exports_at == 0) return false;
  const std::uint64_t table = file.addresses.offset(in.u32(file.exports_at + 32));
  std::uint64_t low = 0;
  std::uint64_t high = in.u32(file.exports_at + 24);
  while (low < high && !in.failed()) {
    const std::uint64_t middle = (low + high) / 2;
    const int order = in.compare(file.addresses.offset(in.u32(table + middle * 4)), name);
    if (order == 0) return true;
    if (order < 0) low = middle + 1;
    if (order > 0) high = middle;
  }
  return false;
}

/// The version that the resource's strings give. Most of NVIDIA's DLLs have 6.14.11.x as their
/// file version, and the true one in their description; cuDNN's have it as the file version.
inline version described_version(reader& in, const image& file) {
  if (!in.contains(file.resources)) return {};
  const std::string wide =
      in.bytes(file.resources.offset,
               static_cast<std::size_t>((std::min<std::uint64_t>)(file.resources.size, 65536)));
  std::string text;
  for (std::size_t i = 0; i < wide.size(); i += 2) text += wide[i];
  const version described = leading_version(after(after(text, "FileDescription"), ", Version "));
  if (described.known()) return described;
  const string_view written = leading(trim(after(text, "FileVersion"), {"\0", 1}), "0123456789., ");
  const version stated = leading_version(replaced(replaced(written, " ", ""), ",", "."));
  return stated[0] == 6 && stated[1] == 14 ? version{} : stated;
}

}  // namespace pe
CULOAD_END_DETAIL
