// What an ELF file imports and exports, through its hash tables: a few small reads for each name.
#pragma once

#include <algorithm>

#include <cuload/detail/formats/image.hpp>
#include <cuload/detail/os/elf_layout.hpp>

CULOAD_BEGIN_DETAIL
namespace elf {

/// Where the parts of a hash table lie, in either kind.
struct hash_table {
  std::uint64_t bucket_count = 0;
  std::uint64_t first_hashed = 0;  // the index of the symbol that the chain's first link is for
  std::uint64_t buckets_at = 0;

  /// The index of the first symbol in the bucket of `hash`. There must be buckets.
  std::uint64_t first_symbol(reader& in, std::uint32_t hash) const {
    return in.record<elf64_word>(buckets_at + hash % bucket_count * sizeof(elf64_word));
  }

  elf64_word link_of(reader& in, std::uint64_t symbol) const {
    const std::uint64_t chain_at = buckets_at + bucket_count * sizeof(elf64_word);
    return in.record<elf64_word>(chain_at + (symbol - first_hashed) * sizeof(elf64_word));
  }
};

inline hash_table read_gnu_hash_table(reader& in, std::uint64_t at) {
  const std::uint64_t bloom_size = in.field(at, &gnu_hash_header::bloom_size);
  hash_table table;
  table.bucket_count = in.field(at, &gnu_hash_header::nbuckets);
  table.first_hashed = in.field(at, &gnu_hash_header::symoffset);
  table.buckets_at = at + sizeof(gnu_hash_header) + bloom_size * sizeof(gnu_bloom_word);
  return table;
}

inline hash_table read_sysv_hash_table(reader& in, std::uint64_t at) {
  hash_table table;
  table.bucket_count = in.field(at, &hash_header::nbucket);
  table.buckets_at = at + sizeof(hash_header);
  return table;
}

constexpr std::uint32_t gnu_hash(string_view name) {
  std::uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
  return hash;
}

/// The gABI's elf_hash.
constexpr std::uint32_t sysv_hash(string_view name) {
  std::uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4U) + static_cast<unsigned char>(c);
    const std::uint32_t top_bits = hash & 0xF0000000U;
    hash ^= top_bits >> 24U;
    hash &= ~top_bits;
  }
  return hash;
}

inline std::uint64_t symbol_at(const image& file, std::uint64_t index) {
  return file.symbols_at + index * sizeof(elf64_sym);
}

/// Where the name of the symbol at `at` lies.
inline std::uint64_t name_at(reader& in, const image& file, std::uint64_t at) {
  return file.strings_at + in.field(at, &elf64_sym::st_name);
}

// Exports

/// Whether the symbol with that index is a definition of `name`.
inline bool defines(reader& in, const image& file, std::uint64_t index, string_view name) {
  const std::uint64_t at = symbol_at(file, index);
  if (in.field(at, &elf64_sym::st_shndx) == shn_undef) return false;
  return in.compare(name_at(in, file, at), name) == 0;
}

/// The symbols of a bucket are adjacent, and each one's link is its hash.
inline std::uint64_t find_in_gnu_hash(reader& in, const image& file, string_view name) {
  const hash_table table = read_gnu_hash_table(in, file.gnu_hash_at);
  if (table.bucket_count == 0) return stn_undef;
  const std::uint32_t hash = gnu_hash(name);
  const std::uint64_t first = table.first_symbol(in, hash);
  if (first == stn_undef || first < table.first_hashed) return stn_undef;

  for (std::uint64_t index = first; index < first + limits::table && !in.failed(); ++index) {
    const elf64_word link = table.link_of(in, index);
    const bool same_hash = (link | gnu_hash_end_of_chain) == (hash | gnu_hash_end_of_chain);
    if (same_hash && defines(in, file, index, name)) return index;
    if ((link & gnu_hash_end_of_chain) != 0) return stn_undef;
  }
  in.fail();  // the chain has no end
  return stn_undef;
}

/// Each symbol's link is the index of the next one in its bucket.
inline std::uint64_t find_in_sysv_hash(reader& in, const image& file, string_view name) {
  const hash_table table = read_sysv_hash_table(in, file.hash_at);
  if (table.bucket_count == 0) return stn_undef;
  std::uint64_t index = table.first_symbol(in, sysv_hash(name));
  for (std::size_t steps = 0; index != stn_undef && !in.failed(); ++steps) {
    if (defines(in, file, index, name)) return index;
    if (steps == limits::table) in.fail();  // a loop, on which the loader would hang
    index = table.link_of(in, index);
  }
  return stn_undef;
}

/// The index of the symbol that defines `name`; stn_undef if none does.
inline std::uint64_t find_export(reader& in, const image& file, string_view name) {
  if (file.gnu_hash_at != 0) return find_in_gnu_hash(in, file, name);
  if (file.hash_at != 0) return find_in_sysv_hash(in, file, name);
  return stn_undef;
}

inline bool exports(reader& in, const image& file, string_view name) {
  return find_export(in, file, name) != stn_undef;
}

// Imports

/// How many symbols there is room for before the table that follows them, which with GNU ld is the
/// strings or the versions. Empty if neither seems to.
inline std::optional<std::uint64_t> symbols_before_next_table(const image& file) {
  std::uint64_t next_table = file.strings_at;
  if (file.symbol_versions_at > file.symbols_at) {
    next_table = (std::min)(next_table, file.symbol_versions_at);
  }
  if (next_table <= file.symbols_at) return std::nullopt;
  const std::uint64_t room = next_table - file.symbols_at;
  if (room % sizeof(elf64_sym) != 0) return std::nullopt;
  return room / sizeof(elf64_sym);
}

/// How many symbols, from the first, may be undefined.
inline std::uint64_t import_count(reader& in, const image& file) {
  if (file.gnu_hash_at == 0 && file.hash_at == 0) return 0;
  if (file.gnu_hash_at == 0) return in.field(file.hash_at, &hash_header::nchain);

  // A GNU hash table leaves the undefined symbols out, and the linker sorts them to the front.
  // But with nothing to export, GNU ld writes a symoffset of 1 however many there are.
  const hash_table table = read_gnu_hash_table(in, file.gnu_hash_at);
  const bool exports_nothing =
      table.bucket_count <= 1 && in.record<elf64_word>(table.buckets_at) == stn_undef;
  if (exports_nothing && table.first_hashed == 1) {
    return symbols_before_next_table(file).value_or(table.first_hashed);
  }
  return table.first_hashed;
}

/// For each version index, whether it is a version of `library`. With no library, whether it
/// stands for no version.
inline vector<bool> version_indexes_of(const image& file, string_view library) {
  vector<bool> selected;
  const auto select = [&](std::size_t index) {
    if (index >= selected.size()) selected.resize(index + 1);
    selected[index] = true;
  };
  if (library.empty()) {
    select(ver_ndx_global);
    select(ver_ndx_local);
  }
  for (const version_need& need : file.version_needs) {
    if (need.library == library) select(need.index);
  }
  return selected;
}

/// The versym of each of the first `count` symbols, in one read. Empty if the file has none.
inline string_view read_versyms(reader& in, const image& file, std::size_t count) {
  const std::size_t size = count * sizeof(elf64_versym);
  if (file.symbol_versions_at == 0) return {};
  return in.bytes(file.symbol_versions_at, size);
}

inline bool is_strong_import(reader& in, std::uint64_t at) {
  return elf64_st_bind(in.field(at, &elf64_sym::st_info)) == stb_global &&
         in.field(at, &elf64_sym::st_shndx) == shn_undef;
}

/// Removes the offsets of C++ names, and sorts the rest. A framework's thousands lie all over a
/// table of megabytes, which is passed through once and not kept.
inline void keep_c_names(reader& in, vector<std::uint64_t>& offsets) {
  constexpr string_view mangled = "_Z";
  constexpr std::size_t piece_size = 8U << 10U;
  sort<is_less<std::uint64_t>>(offsets);
  std::string piece;
  std::uint64_t start = 0;
  std::size_t kept = 0;
  for (const std::uint64_t at : offsets) {
    if (!fits_in({at - start, mangled.size()}, piece.size())) {
      start = at;
      piece.resize(at_most(in.size() - at, piece_size));
      if (!in.read_once(at, piece.data(), piece.size())) break;
    }
    const string_view name = string_view(piece).substr(static_cast<std::size_t>(at - start));
    if (!starts_with(name, mangled)) offsets[kept++] = at;
  }
  offsets.truncate(kept);
}

/// The non-weak imports that carry a version of `library`. With no library, those that carry none
/// and have a C name: a framework has thousands of C++ names, and none says whose it is.
inline strings imports(reader& in, const image& file, string_view library) {
  const vector<bool> selected = version_indexes_of(file, library);
  const std::uint64_t count = import_count(in, file);
  if (count > limits::symbols) in.fail();
  if (in.failed() || selected.empty()) return {};

  const string_view versyms = read_versyms(in, file, static_cast<std::size_t>(count));
  vector<std::uint64_t> offsets;
  for (std::size_t index = stn_undef + 1; index < count && !in.failed(); ++index) {
    elf64_versym versym = ver_ndx_local;
    if (!versyms.empty())
      versym = load_record<elf64_versym>(&versyms[index * sizeof(elf64_versym)]);
    const std::size_t version_number = version_index(versym);
    if (version_number >= selected.size() || !selected[version_number]) continue;
    const std::uint64_t at = symbol_at(file, index);
    if (is_strong_import(in, at)) offsets.push_back(name_at(in, file, at));
  }
  if (library.empty()) keep_c_names(in, offsets);
  strings names;
  for (std::size_t i = 0; i < offsets.size() && !in.failed(); ++i) {
    names.push_back(in.text(offsets[i], limits::elf_symbol));
  }
  return names;
}

}  // namespace elf
CULOAD_END_DETAIL
