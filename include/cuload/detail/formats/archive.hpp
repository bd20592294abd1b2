// Static libraries, of Unix and of Windows: the format is the same.
#pragma once

#include "image.hpp"

CULOAD_BEGIN_DETAIL
namespace archive {

inline constexpr string_view magic = "!<arch>\n";

/// Calls `visit(extent)` for each object, until it returns a fault.
template <class Visit>
maybe_problem for_each_member(reader& in, Visit visit) {
  constexpr std::uint64_t header_size = 60;
  std::size_t count = 0;
  for (std::uint64_t at = magic.size(); at < in.size();) {
    if (!in.contains({at, header_size})) return truncated(in, at + header_size);
    const std::string header = in.bytes(at, header_size);
    if (!ends_with(header, "`\n") || ++count > limits::symbols) return damaged(in);
    extent member = {at + header_size, leading_number(header.substr(48, 10))};
    if (!in.contains(member)) return truncated(in, member.end());
    at = member.end() + member.end() % 2;
    // BSD's ar puts a long name before the contents.
    const std::uint64_t name =
        starts_with(header, "#1/") ? leading_number(header.substr(3, 13)) : 0;
    if (name > member.size) return damaged(in);
    member = {member.offset + name, member.size - name};
    const bool index = header[0] == '/' && (header[1] < '0' || header[1] > '9');
    if (auto wrong = index ? std::nullopt : visit(member)) return wrong;
  }
  return {};
}

}  // namespace archive
CULOAD_END_DETAIL
