// Looks libraries up in glibc's /etc/ld.so.cache.
#pragma once

#include "ld_cache_layout.hpp"
#include "reader.hpp"

CULOAD_BEGIN_DETAIL

struct cached_library {
  string_view soname;
  string_view path;
  std::uint64_t hwcap = 0;  // not 0 for a file that only some processors use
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

/// Adds an entry to `found`, if it is valid and its name starts with `prefix`.
inline void add_cache_entry(vector<cached_library>& found, string_view string_table,
                            const ld_cache_layout::file_entry_new& entry, string_view prefix) {
  const string_view soname = cache_text_at(string_table, entry.key);
  if (!starts_with(soname, prefix)) return;
  const string_view path = cache_text_at(string_table, entry.value);
  if (!starts_with(path, "/")) return;
  found.push_back({text_before(soname, '\0'), text_before(path, '\0'), entry.hwcap});
}

/// The same as `find_in_ld_cache`, for a cache that has only the old format.
inline vector<cached_library> find_in_old_ld_cache(string_view cache, string_view prefix,
                                                   std::uint32_t machine) {
  using ld_cache_layout::cache_file;
  using ld_cache_layout::file_entry;
  if (!starts_with(cache, ld_cache_layout::cachemagic)) return {};
  if (cache.size() < sizeof(cache_file)) return {};
  const string_view entries = cache.substr(sizeof(cache_file));
  const std::size_t count =
      at_most(load_record<cache_file>(cache.data()).nlibs, entries.size() / sizeof(file_entry));
  const string_view string_table = entries.substr(count * sizeof(file_entry));

  vector<cached_library> found;
  for (std::size_t i = 0; i < count; ++i) {
    const auto entry = load_record<file_entry>(&entries[i * sizeof(file_entry)]);
    if (entry.flags != machine) continue;
    add_cache_entry(found, string_table, {entry.flags, entry.key, entry.value, 0, 0}, prefix);
  }
  return found;
}

/// The entries whose names start with `prefix` and whose flags are `machine`, in the loader's
/// order. They point into `bytes`. A damaged cache gives those that are valid.
inline vector<cached_library> find_in_ld_cache(string_view bytes, string_view prefix,
                                               std::uint32_t machine) {
  using ld_cache_layout::cache_file_new;
  using ld_cache_layout::file_entry_new;
  const string_view cache = skip_old_cache_format(bytes);
  if (!starts_with(cache, ld_cache_layout::cachemagic_version_new)) {
    return find_in_old_ld_cache(bytes, prefix, machine);
  }
  if (cache.size() < sizeof(cache_file_new)) return {};
  const auto header = load_record<cache_file_new>(cache.data());
  const string_view entries = cache.substr(sizeof header);
  const std::size_t count = at_most(header.nlibs, entries.size() / sizeof(file_entry_new));

  vector<cached_library> found;
  for (std::size_t i = 0; i < count; ++i) {
    const auto entry = load_record<file_entry_new>(&entries[i * sizeof(file_entry_new)]);
    // A plan makes dozens of look-ups among a thousand entries, so most are ruled out here.
    const std::size_t end = entry.key + prefix.size();
    const bool may_match =
        prefix.empty() || (end <= cache.size() && cache[end - 1] == prefix.back());
    if (may_match && entry.flags == machine) add_cache_entry(found, cache, entry, prefix);
  }
  return found;
}

/// The section that lists the subdirectories of glibc-hwcaps; empty if there is none.
inline string_view glibc_hwcaps_section(string_view bytes) {
  namespace format = ld_cache_layout;
  const string_view cache = skip_old_cache_format(bytes);
  if (!starts_with(cache, format::cachemagic_version_new)) return {};
  if (cache.size() < sizeof(format::cache_file_new)) return {};
  const std::uint32_t start = load_record<format::cache_file_new>(cache.data()).extension_offset;
  if (!fits_in({start, sizeof(format::cache_extension)}, bytes.size())) return {};
  const auto extension = load_record<format::cache_extension>(&bytes[start]);
  if (extension.magic != format::cache_extension_magic) return {};

  using section_record = format::cache_extension_section;
  const string_view sections = bytes.substr(start + sizeof extension);
  const std::size_t count = at_most(extension.count, sections.size() / sizeof(section_record));
  for (std::size_t i = 0; i < count; ++i) {
    const auto part = load_record<section_record>(&sections[i * sizeof(section_record)]);
    if (part.tag != format::cache_extension_tag_glibc_hwcaps) continue;
    return bytes.substr(at_most(part.offset, bytes.size()), part.size);
  }
  return {};
}

/// What an entry for a subdirectory of glibc-hwcaps asks of the processor.
struct cached_hwcaps {
  string_view subdirectory;     // empty if the cache is damaged
  std::uint32_t isa_level = 0;  // 0 is the baseline, and 1 is x86-64-v2
};

/// Empty for an entry of any other directory.
inline optional<cached_hwcaps> glibc_hwcaps_of(string_view bytes, const cached_library& row) {
  namespace format = ld_cache_layout;
  const auto upper_half = static_cast<std::uint32_t>(row.hwcap >> 32U);
  const std::uint32_t isa_level = upper_half & format::dl_cache_hwcap_isa_level_mask;
  if (upper_half - isa_level != format::dl_cache_hwcap_extension) return std::nullopt;

  const string_view names = glibc_hwcaps_section(bytes);
  const std::size_t index = static_cast<std::uint32_t>(row.hwcap);
  if (index >= names.size() / sizeof(std::uint32_t)) return cached_hwcaps{};
  // ld.so counts this offset from the start of the file, even where an old table comes first.
  const auto offset = load_integer<std::uint32_t>(&names[index * sizeof(std::uint32_t)]);
  return cached_hwcaps{text_before(cache_text_at(bytes, offset), '\0'), isa_level};
}

CULOAD_END_DETAIL
