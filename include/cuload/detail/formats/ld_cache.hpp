// Looks libraries up in glibc's /etc/ld.so.cache.
#pragma once

#include "ld_cache_layout.hpp"
#include "reader.hpp"

CULOAD_BEGIN_DETAIL

struct cached_library {
  string_view soname;
  string_view path;
};

/// The cache from where its table in the new format should start.
inline string_view skip_old_cache_format(string_view cache) {
  namespace format = ld_cache_layout;
  if (!starts_with(cache, format::cachemagic)) return cache;
  if (cache.size() < sizeof(format::cache_file)) return cache;
  const auto header = load_record<format::cache_file>(cache.data());
  const std::uint64_t size =
      sizeof header + std::uint64_t{header.nlibs} * sizeof(format::file_entry);
  return cache.substr(at_most(round_up(size, format::cache_file_new_alignment), cache.size()));
}

/// The bytes that a string at `offset` may occupy; none if that is outside the cache.
constexpr string_view cache_text_at(string_view cache, std::uint32_t offset) {
  return cache.substr(at_most(offset, cache.size()), limits::name);
}

/// The entries whose names start with `prefix` and whose flags are `machine`, in the loader's
/// order. They point into `bytes`. A damaged cache gives those that are valid.
inline std::vector<cached_library> find_in_ld_cache(string_view bytes, string_view prefix,
                                                    std::uint32_t machine) {
  using ld_cache_layout::cache_file_new;
  using ld_cache_layout::file_entry_new;
  const string_view cache = skip_old_cache_format(bytes);
  if (!starts_with(cache, ld_cache_layout::cachemagic_version_new)) return {};
  if (cache.size() < sizeof(cache_file_new)) return {};
  const auto header = load_record<cache_file_new>(cache.data());
  const string_view entries = cache.substr(sizeof header);
  const std::size_t count = at_most(header.nlibs, entries.size() / sizeof(file_entry_new));

  std::vector<cached_library> found;
  for (std::size_t i = 0; i < count; ++i) {
    const auto entry = load_record<file_entry_new>(&entries[i * sizeof(file_entry_new)]);
    if (entry.flags != machine) continue;
    const string_view soname = cache_text_at(cache, entry.key);
    if (!starts_with(soname, prefix)) continue;
    const string_view path = cache_text_at(cache, entry.value);
    if (starts_with(path, "/"))
      found.push_back({text_before(soname, '\0'), text_before(path, '\0')});
  }
  return found;
}

CULOAD_END_DETAIL
