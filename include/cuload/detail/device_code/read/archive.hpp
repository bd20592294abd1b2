// The members of a static library, of Unix or of Windows.
#pragma once

#include <cuload/detail/formats/archive_layout.hpp>
#include <cuload/detail/formats/image.hpp>

CULOAD_BEGIN_DETAIL
namespace archive {

/// How many bytes of the member are its name.
inline std::uint64_t long_name_size(const ar_hdr& header) {
  const string_view name = text_of(header.ar_name);
  if (!starts_with(name, bsd_long_name)) return 0;
  return leading_number(name.substr(bsd_long_name.size()));
}

/// Whether the member is one of the archive's own tables, such as "/" and "//". A name such as
/// "/12" is an object's, and refers to the table of long names.
constexpr bool is_table(const ar_hdr& header) {
  return header.ar_name[0] == '/' && !is_digit(header.ar_name[1]);
}

/// Calls `visit(extent)` for each object, until it returns a problem.
template <class Visit>
maybe_problem for_each_member(reader& in, Visit visit) {
  std::size_t count = 0;
  for (std::uint64_t at = magic.size(); at < in.size();) {
    const extent header_range = {at, sizeof(ar_hdr)};
    if (!in.contains(header_range)) return truncated(in, header_range.end());
    const auto header = in.record<ar_hdr>(at);
    if (text_of(header.ar_fmag) != arfmag || ++count > limits::symbols) return damaged(in);

    const extent member = {header_range.end(), leading_number(text_of(header.ar_size))};
    if (!in.contains(member)) return truncated(in, member.end());
    const std::uint64_t name_size = long_name_size(header);
    if (name_size > member.size) return damaged(in);
    if (!is_table(header)) {
      if (auto wrong = visit(member.from(member.offset + name_size))) return wrong;
    }
    at = round_up(member.end(), header_alignment);
  }
  return {};
}

}  // namespace archive
CULOAD_END_DETAIL
