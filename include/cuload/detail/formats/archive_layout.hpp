// The records of a static library, which are the same on Unix and on Windows. The names are those
// of <ar.h>, with which tests/specifications/elf.cpp compares them.
//
// Specified by ar(5) on the BSDs, and by "Archive (Library) File Format" in Microsoft's "PE
// Format".
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace archive {

inline constexpr string_view magic = "!<arch>\n";

/// Starts an archive of GNU ar that only names its members, which stay in files of their own.
inline constexpr string_view thin_magic = "!<thin>";

/// Precedes each member. Every field is text, padded with spaces.
struct ar_hdr {
  char ar_name[16];
  char ar_date[12];
  char ar_uid[6];
  char ar_gid[6];
  char ar_mode[8];
  char ar_size[10];  // in decimal
  char ar_fmag[2];
};
static_assert(sizeof(ar_hdr) == 60);

inline constexpr string_view arfmag = "`\n";

/// Each header starts at an even offset.
inline constexpr std::uint64_t header_alignment = 2;

/// BSD's ar puts a long name before the member's contents. Then ar_name is this and the name's
/// length, and ar_size includes the name.
inline constexpr string_view bsd_long_name = "#1/";

}  // namespace archive
CULOAD_END_DETAIL
