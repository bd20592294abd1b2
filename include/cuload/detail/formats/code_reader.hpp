// Finds the device code in a file of any kind, on any host.
#pragma once

#include "archive.hpp"
#include "code_tally.hpp"

CULOAD_BEGIN_DETAIL

class code_reader {
 public:
  code_reader(reader& in, file_code& out) : in_(in), out_(out) {}

  maybe_problem read() {
    const std::string start = first_bytes(in_);
    const extent whole = {0, in_.size()};
    maybe_problem wrong;
    if (starts_with(start, archive::magic)) {
      wrong = archive::for_each_member(in_, [&](extent member) { return read_object(member); });
    } else if (starts_with(start, fatbin::magic.substr(0, 4))) {
      wrong = read_sections({{".nv_fatbin", whole, false}});
    } else if (starts_with(start, pe::magic)) {
      wrong = read_pe();
    } else if (starts_with(start, elf::magic)) {
      wrong = read_elf();
    } else if (is_coff(whole)) {
      wrong = read_object(whole);
    } else if (starts_with(start, "!<thin>")) {
      return problem(problem_kind::thin_archive);
    } else if (!in_.failed()) {
      return problem(start.empty() ? problem_kind::empty_file : problem_kind::unknown_code_format);
    }
    return !wrong && in_.failed() ? damaged(in_) : wrong;
  }

 private:
  static constexpr std::uint16_t cuda_machine = 190;

  bool is_coff(extent object) {
    if (object.size < 56) return false;
    // An import library's members start as a big object does, with an older version.
    if (in_.u32(object.offset) == 0xFFFF0000) return in_.u16(object.offset + 4) == 2;
    const std::uint16_t machine = in_.u16(object.offset);
    return (machine == 0x8664 || machine == 0xAA64) && in_.u16(object.offset + 16) == 0;
  }

  maybe_problem read_object(extent object) {
    std::vector<section> sections;
    address_map unused;
    if (is_coff(object)) {
      if (auto wrong = pe::read_sections(in_, object, object.offset, sections, unused))
        return wrong;
    } else if (object.size >= 64 && in_.bytes(object.offset, 4) == elf::magic) {
      sections = elf::sections(in_, object);
      if (sections.empty()) out_.has_sections = false;
    }
    return read_sections(sections);
  }

  maybe_problem read_pe() {
    std::uint64_t header = 0;
    std::vector<section> sections;
    image file;
    if (auto wrong = pe::find_header(in_, header)) return wrong;
    if (auto wrong = pe::read_sections(in_, {0, in_.size()}, header, sections, file.addresses))
      return wrong;
    file = {};
    if (!pe::read(in_, file, in_.u16(header))) out_.soname = file.soname;
    out_.is_dll = true;
    return read_sections(sections);
  }

  maybe_problem read_elf() {
    if (in_.size() < 64) return truncated(in_, 64);
    const extent table = {in_.u64(40), std::uint64_t{in_.u16(58)} * in_.u16(60)};
    if (in_.u8(4) == 2 && in_.u8(5) == 1 && !in_.contains(table))
      return truncated(in_, table.end());
    if (in_.u16(18) == cuda_machine) return read_cubin();
    image file;
    maybe_problem wrong = elf::read(in_, file, in_.u16(18));
    if (wrong && wrong->kind == problem_kind::truncated) return wrong;
    out_.soname = file.soname;
    return read_object({0, in_.size()});
  }

  maybe_problem read_cubin() {
    const unsigned abi = in_.u8(8);
    const std::uint32_t flags = in_.u32(48);
    fatbin::target code = {fatbin::sass, static_cast<int>((abi == 7 ? flags : flags >> 8U) & 0xFFU),
                           '\0', 0};
    if (abi != 7 && abi != 8) code = {};
    if (abi == 7 && code.arch >= 90 && (flags & 0x800U) != 0) code.suffix = 'a';
    if (abi == 8 && code.arch >= 90) {
      // The flags no longer tell sm_90 from sm_90a. The note with ptxas's command line does.
      code.suffix = '?';
      const std::string option = cat({"-arch sm_", code.arch});
      in_.scan({0, (std::min)(in_.size(), limits::scan)}, option, option.size() + 1,
               [&](std::uint64_t, string_view text) {
                 code.suffix = text.back() == 'a' || text.back() == 'f' ? text.back() : '\0';
                 return false;
               });
    }
    const fatbin::entry whole = {code, {0, in_.size()}, 0, false};
    out_.loaded.add({whole}, fatbin::may_hold_code(in_, whole, true), false);
    return {};
  }

  /// The wrapper that registers a device link's container.
  struct device_link {
    std::size_t number;     // among all wrappers, which are in the order of their containers
    std::uint64_t address;  // of the container; 0 in an object, and where lld has linked
  };

  std::vector<device_link> device_links(const std::vector<section>& sections) {
    std::vector<device_link> found;
    std::size_t count = 0;
    for (const section& part : sections) {
      if (!fatbin::is_wrapper_section(part.name)) continue;
      for (std::uint64_t at = part.range.offset;
           at + 16 <= part.range.end() && count < limits::symbols && !in_.failed(); at += 8) {
        if (in_.u32(at) != 0x466243B1) continue;
        if (in_.u32(at + 4) == 2) found.push_back({count, in_.u64(at + 8)});
        ++count;
      }
    }
    return found;
  }

  static bool is_sass(const fatbin::entry& next) { return next.code.kind == fatbin::sass; }

  /// Machine code decides where there is any, unless it is compressed and its PTX is empty.
  bool has_code(const std::vector<fatbin::entry>& entries, bool of_link) {
    const bool has_sass = std::any_of(entries.begin(), entries.end(), is_sass);
    const bool empty_ptx = std::any_of(entries.begin(), entries.end(), [&](const auto& next) {
      return next.code.kind == fatbin::ptx && !fatbin::may_hold_code(in_, next, false);
    });
    return std::any_of(entries.begin(), entries.end(), [&](const fatbin::entry& next) {
      if (has_sass && (next.code.kind == fatbin::ptx || next.code.kind == fatbin::lto))
        return false;
      if (empty_ptx && is_sass(next) && is_small(next)) return false;
      return fatbin::may_hold_code(in_, next, !of_link);
    });
  }

  /// Compressed, and of a size that a cubin with no code may have.
  static bool is_small(const fatbin::entry& next) {
    return next.unpacked_size != 0 && next.unpacked_size < 8192;
  }

  template <class Visit>
  maybe_problem walk(const std::vector<section>& sections, bool (*named)(string_view),
                     Visit visit) {
    const auto too_large = [&] { return out_.loaded.too_large() || out_.relocatable.too_large(); };
    for (const section& part : sections) {
      if (!named(part.name)) continue;
      const bool sound = fatbin::walk(in_, part.range, [&](const auto& entries, std::uint64_t at) {
        visit(entries, at);
        return !too_large();
      });
      if (in_.io_error() || too_large()) return damaged(in_);
      if (!sound) return problem(problem_kind::damaged_device_code);
    }
    return {};
  }

  maybe_problem read_sections(const std::vector<section>& sections) {
    bool linked = false;
    for (const section& part : sections) {
      const bool main = fatbin::is_linked_section(part.name);
      linked = linked || (main && part.range.size != 0);
      if (!main && !fatbin::is_relocatable_section(part.name) && part.is_data &&
          out_.other_data.size() < limits::table)
        out_.other_data.push_back(part.range);
    }
    std::size_t objects = 0;
    maybe_problem wrong =
        walk(sections, fatbin::is_relocatable_section, [&](const auto& entries, std::uint64_t) {
          (linked ? out_.relocatable : out_.loaded).add(entries, has_code(entries, false), false);
          out_.has_loose_objects = out_.has_loose_objects || !linked;
          ++objects;
        });
    if (wrong) return wrong;
    const std::vector<device_link> links = device_links(sections);
    auto link = links.begin();
    std::size_t index = 0;
    return walk(sections, fatbin::is_linked_section, [&](const auto& entries, std::uint64_t at) {
      // The objects' wrappers lie among the others, so the number leaves a few to choose from. An
      // address ends as its offset does. A link's container holds machine code or nothing.
      while (link != links.end() && link->number < index) ++link;
      const bool of_link = link != links.end() && link->number <= index + objects &&
                           (link->address == 0 || link->address % 512 == at % 512) &&
                           std::all_of(entries.begin(), entries.end(), is_sass);
      const bool stub =
          of_link && objects == 0 && std::all_of(entries.begin(), entries.end(), is_small);
      out_.loaded.add(entries, !stub && has_code(entries, of_link), of_link);
      if (of_link && link->address != 0) ++link;
      ++index;
    });
  }

  reader& in_;
  file_code& out_;
};

inline maybe_problem read_device_code(reader& in, file_code& out) {
  return code_reader(in, out).read();
}

/// Finds the containers that lie outside the standard sections: all of cuFFT's kernels do. It reads
/// every byte of `ranges`, so it is kept for when the answer depends on it.
inline code_tally scan_for_code(reader& in, const std::vector<extent>& ranges) {
  code_tally found;
  std::vector<fatbin::entry> entries;
  std::uint64_t done = 0;
  std::size_t work = 0;
  for (const extent& range : ranges) {
    in.scan(range, fatbin::magic, fatbin::magic.size(), [&](std::uint64_t at, string_view) {
      const std::uint64_t size =
          at < done ? 0 : fatbin::read_container(in, {at, range.end() - at}, entries);
      if (size != 0) found.add(entries, !entries.empty(), false);
      if (size != 0) done = at + size;
      work += entries.size() + 1;
      return !found.too_large() && work < limits::symbols;
    });
  }
  return found;
}

CULOAD_END_DETAIL
