// glibc's /etc/ld.so.cache.
#pragma once

#include "reader.hpp"

CULOAD_BEGIN_DETAIL

struct cached_library {
  string_view soname;
  string_view path;
};

/// The entries whose names start with `prefix` and whose flags are `machine`, in the loader's
/// order. They point into `bytes`. A damaged cache gives those that are sound.
inline std::vector<cached_library> find_in_ld_cache(string_view bytes, string_view prefix,
                                                    std::uint32_t machine) {
  constexpr string_view old_magic = "ld.so-1.7.0";
  constexpr string_view magic = "glibc-ld.so.cache1.1";
  if (starts_with(bytes, old_magic) && bytes.size() >= 16) {
    // Before glibc 2.32 a table in the old format comes first.
    const std::uint64_t old_size = 16 + load_integer<std::uint32_t>(&bytes[12]) * 12ULL;
    bytes.remove_prefix(
        static_cast<std::size_t>((std::min<std::uint64_t>)((old_size + 7) / 8 * 8, bytes.size())));
  }
  std::vector<cached_library> found;
  if (!starts_with(bytes, magic) || bytes.size() < 48) return found;
  const auto field = [&](std::size_t at) { return load_integer<std::uint32_t>(&bytes[at]); };
  const auto from = [&](std::size_t at) {
    return bytes.substr((std::min)(at, bytes.size()), limits::name);
  };
  const auto whole = [](string_view text) { return text.substr(0, text.find('\0')); };
  const std::size_t count = (std::min<std::size_t>)(field(20), (bytes.size() - 48) / 24);
  for (std::size_t at = 48; at < 48 + count * 24; at += 24) {
    if (field(at) != machine || !starts_with(from(field(at + 4)), prefix)) continue;
    const string_view path = whole(from(field(at + 8)));
    if (starts_with(path, "/")) found.push_back({whole(from(field(at + 4))), path});
  }
  return found;
}

CULOAD_END_DETAIL
