// Reads the entries of one container of a fat binary.
#pragma once

#include <cuload/detail/formats/reader.hpp>

#include "layout.hpp"

CULOAD_BEGIN_DETAIL
namespace fatbin {

/// What an entry runs on.
struct target {
  int kind = 0;
  int arch = 0;               // 10 * major + minor
  char suffix = 0;            // 'a', 'f', none, or '?' where the file does not say
  int isa = 0;                // the version of PTX or Tile IR: 100 * major + minor
  bool concatenated = false;  // it is a member of a `concatenation`

  /// Differs for each target, and sorts by the fields in their order.
  [[nodiscard]] std::uint64_t key() const {
    std::uint64_t packed = static_cast<std::uint16_t>(kind);
    packed = packed << 16U | static_cast<std::uint16_t>(arch);
    packed = packed << 8U | static_cast<std::uint8_t>(suffix);
    packed = packed << 16U | static_cast<std::uint16_t>(isa);
    return packed << 1U | static_cast<std::uint8_t>(concatenated);
  }
};

struct entry {
  target code;
  extent payload;                   // the members of a concatenation share theirs
  std::uint64_t unpacked_size = 0;  // 0 if it is not compressed
  bool debug = false;               // built with -G

  [[nodiscard]] bool is_compressed() const { return unpacked_size != 0; }
};

/// The entries of one container.
using container = vector<entry>;

/// Reads the headers in a range of a file. A library has thousands, far apart, so one read brings
/// a whole header of the usual size, and nothing is kept.
class header_reader {
 public:
  header_reader(reader& in, extent range) : in_(&in), range_(range) {}

  /// Empty unless it lies within the range, and can be read.
  template <class Record>
  optional<Record> record(std::uint64_t at) {
    static_assert(sizeof(Record) <= sizeof bytes_);
    if (!contains(range_, at, sizeof(Record))) return std::nullopt;
    if (!contains(buffered_, at, sizeof(Record)) && !fill(at)) return std::nullopt;
    return load_record<Record>(&bytes_[at - buffered_.offset]);
  }

 private:
  static bool contains(extent range, std::uint64_t at, std::uint64_t size) {
    return at >= range.offset && fits_in({at - range.offset, size}, range.size);
  }

  bool fill(std::uint64_t at) {
    const std::size_t size = at_most(range_.end() - at, sizeof bytes_);
    const bool was_read = in_->read_once(at, bytes_, size);
    buffered_ = {at, was_read ? size : 0};
    return was_read;
  }

  reader* in_;
  extent range_;
  extent buffered_;
  char bytes_[256] = {};
};

/// The options of the entry whose header is at `at`, as a range within that header. Empty if it has
/// none.
inline extent options_of(header_reader& headers, std::uint64_t at, const entry_header& header) {
  if (header.options_at == 0) return {};
  const auto options = headers.record<header_part>(at + header.options_at);
  if (!options) return {};
  return {options->offset, options->size};
}

/// Whether the cubin's own attributes say that it is for one architecture. The flags do not always:
/// nvcc flags a Tile kernel as sm_100 or sm_100f, as it was asked to, and builds it as sm_100a.
inline bool attributes_say_arch_specific(header_reader& headers, std::uint64_t at,
                                         const entry_header& header) {
  constexpr std::uint64_t longest_list = 128;
  const extent options = options_of(headers, at, header);
  if (options.size == 0 || !fits_in(options, header.header_size)) return false;
  const extent list = {at + options.offset, (std::min)(options.size, longest_list)};
  if (headers.record<std::uint8_t>(list.offset) != attribute_list_mark) return false;

  for (std::uint64_t next = list.offset + 1; next + sizeof(attribute) <= list.end();) {
    const auto found = headers.record<attribute>(next);
    if (!found) return false;
    if (found->format == eifmt_bval && found->name == eicompat_attr_cuda_accelerator_target) {
      return found->value == 1;
    }
    next += sizeof(attribute);
    if (found->format == eifmt_sval) next += found->value;
  }
  return false;
}

inline char suffix_of(header_reader& headers, std::uint64_t at, const entry_header& header) {
  if ((header.flags & flag_arch_specific) != 0) return 'a';
  if (header.kind == sass && attributes_say_arch_specific(headers, at, header)) return 'a';
  if ((header.flags & flag_family_specific) != 0) return 'f';
  return '\0';
}

constexpr int isa_of(const entry_header& header) {
  const auto pack = [](int major, int minor) { return major % 100 * 100 + minor % 100; };
  if (header.kind == ptx) return pack(header.version_major, header.version_minor);
  if (header.kind == tile_ir) return pack(header.version_major / 256, header.version_major % 256);
  return 0;
}

constexpr bool has_possible_arch(const entry_header& header) {
  constexpr std::uint32_t greatest_arch = 9999;
  return header.arch <= greatest_arch;
}

/// Whether the entry, with its payload, fits in `room` bytes and has a possible architecture.
constexpr bool is_valid(const entry_header& header, std::uint64_t room) {
  return header.header_size >= sizeof header && has_possible_arch(header) &&
         fits_in({header.header_size, header.payload_size}, room);
}

inline entry entry_at(header_reader& headers, std::uint64_t at, const entry_header& header) {
  entry found;
  found.code.kind = header.kind;
  found.code.arch = static_cast<int>(header.arch);
  found.code.suffix = suffix_of(headers, at, header);
  found.code.isa = isa_of(header);
  found.payload = {at + header.header_size, header.payload_size};
  found.unpacked_size = header.unpacked_size;
  found.debug = (header.flags & flag_debug) != 0;
  return found;
}

/// A member's header does not state its size. It ends after its last part, and that part's NUL.
inline std::uint64_t size_of_member_header(header_reader& headers, std::uint64_t at,
                                           const entry_header& header) {
  const extent name = {header.name.offset, header.name.size};
  std::uint64_t size = sizeof header;
  for (const extent part : {name, options_of(headers, at, header)}) {
    if (part.offset != 0) size = (std::max)(size, part.end() + 1);
  }
  return round_up(size, header_alignment);
}

/// The members of the concatenation whose header is at `at`. None unless their headers fill its
/// own exactly, and their payloads its own.
inline container members_of(header_reader& headers, std::uint64_t at, const entry_header& whole) {
  const std::uint64_t end = at + whole.header_size;
  const auto list = headers.record<member_list>(at + whole.options_at);
  if (!list || list->count > most_members) return {};

  container members;
  std::uint64_t next = at + whole.options_at + sizeof(member_list);
  while (members.size() < list->count) {
    optional<entry_header> header = headers.record<entry_header>(next);
    if (!header || !has_possible_arch(*header) || header->payload_size == 0) return {};
    const extent in_payload = {header->header_size, header->payload_size};
    const std::uint64_t size = size_of_member_header(headers, next, *header);
    if (!fits_in(in_payload, whole.unpacked_size) || !fits_in({next, size}, end)) return {};

    header->header_size = static_cast<std::uint32_t>(size);
    entry member = entry_at(headers, next, *header);
    member.code.concatenated = true;
    member.payload = {end, whole.payload_size};
    member.unpacked_size = in_payload.size;
    members.push_back(member);
    next += size;
  }
  if (next != end) return {};
  return members;
}

/// Adds an entry, or its members. A concatenation in some other layout stays as it is, and so is
/// code of an unknown kind.
inline void add_entry(header_reader& headers, std::uint64_t at, const entry_header& header,
                      container& entries) {
  container members;
  if (header.kind == concatenation) members = members_of(headers, at, header);
  if (members.empty()) {
    entries.push_back(entry_at(headers, at, header));
  } else {
    entries.append(members);
  }
}

/// Reads the entries that fill `range`. False if they are not valid, or do not end exactly where it
/// does.
inline bool read_entries(header_reader& headers, extent range, container& entries) {
  for (std::uint64_t at = range.offset; at < range.end(); at = entries.back().payload.end()) {
    const auto header = headers.record<entry_header>(at);
    if (!header || !is_valid(*header, range.end() - at)) return false;
    add_entry(headers, at, *header, entries);
    if (entries.size() > limits::table) return false;
  }
  return true;
}

}  // namespace fatbin
CULOAD_END_DETAIL
