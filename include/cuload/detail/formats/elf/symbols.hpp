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

/// The versym of each of the first `count` symbols, in one read. Empty if the file has none.
inline string_view read_versyms(reader& in, const image& file, std::size_t count) {
  const std::size_t size = count * sizeof(elf64_versym);
  if (file.symbol_versions_at == 0) return {};
  return in.bytes(file.symbol_versions_at, size);
}

/// The index of a symbol's version.
inline std::size_t version_of(string_view versyms, std::size_t symbol) {
  if (versyms.empty()) return ver_ndx_local;
  return version_index(load_record<elf64_versym>(versyms.data() + symbol * sizeof(elf64_versym)));
}

inline bool is_strong_import(const elf64_sym& symbol) {
  return elf64_st_bind(symbol.st_info) == stb_global && symbol.st_shndx == shn_undef;
}

/// For each version index, whether it is needed of `library`; with none, whether it is closed.
/// glibc and libstdc++ never add to a version, so having it says all about its symbols.
inline vector<bool> versions_of(const image& file, const string_view* library) {
  vector<bool> marks;
  for (const version_need& need : file.version_needs) {
    if (library ? need.library != *library : !starts_with(need.name, "GLIBC")) continue;
    if (need.index >= marks.size()) marks.resize(need.index + 1U);
    marks[need.index] = true;
  }
  return marks;
}

/// The non-weak imports, in the order of the table. Those of a closed version are left out, and so
/// are C++ names with no version: a framework has thousands, and none says whose it is. The names
/// lie all over megabytes of strings, so they are chained by block, and read in one pass.
inline vector<imported_symbol> read_imports(reader& in, const image& file) {
  const std::uint64_t count = import_count(in, file);
  if (count > limits::symbols || !in.contains({file.symbols_at, count * sizeof(elf64_sym)}))
    in.fail();
  if (in.failed()) return {};
  const string_view versyms = read_versyms(in, file, static_cast<std::size_t>(count));

  struct chained {
    elf64_word st_name;
    std::uint32_t next;  // the index of another symbol in its block
    std::uint32_t kept;  // 1 + its index in `names`
  };
  vector<chained> symbols;
  symbols.resize(static_cast<std::size_t>(count));
  vector<std::uint32_t> first_in_block;
  const vector<bool> is_closed = versions_of(file, nullptr);
  constexpr std::size_t many = 1000;
  in.set_passing(count > many);
  for (std::uint32_t index = stn_undef + 1; index < count && !in.failed(); ++index) {
    const std::size_t version = version_of(versyms, index);
    if (version < is_closed.size() && is_closed[version]) continue;
    const auto symbol = in.record<elf64_sym>(symbol_at(file, index));
    if (!is_strong_import(symbol)) continue;
    const std::size_t block =
        (file.strings_at % reader::block_size + symbol.st_name) / reader::block_size;
    if (block >= first_in_block.size()) first_in_block.resize(block + 1);
    symbols[index] = {symbol.st_name, std::exchange(first_in_block[block], index), 0};
  }
  strings names;
  for (const std::uint32_t first : first_in_block) {
    for (std::uint32_t index = first; index != stn_undef && !in.failed();
         index = symbols[index].next) {
      constexpr std::uint16_t mangled = '_' | 'Z' << 8U;
      const std::uint64_t at = file.strings_at + symbols[index].st_name;
      const bool has_version = version_of(versyms, index) > ver_ndx_global;
      if (!has_version && in.record<std::uint16_t>(at) == mangled) continue;
      names.push_back(in.text(at, limits::elf_symbol));
      symbols[index].kept = static_cast<std::uint32_t>(names.size());
    }
  }
  in.set_passing(false);

  vector<imported_symbol> found;
  for (std::uint32_t index = 0; index < count; ++index) {
    if (const std::uint32_t kept = symbols[index].kept)
      found.push_back({names[kept - 1], version_of(versyms, index)});
  }
  return found;
}

/// The non-weak imports that carry a version of `library`. With no library, those that carry none
/// and have a C name.
inline strings imports(reader& in, image& file, string_view library) {
  vector<bool> is_selected = versions_of(file, &library);
  if (library.empty()) is_selected = {true, true};  // ver_ndx_local and ver_ndx_global
  if (is_selected.empty()) return {};
  if (!std::exchange(file.has_read_imports, true)) file.imports = read_imports(in, file);
  strings names;
  for (const imported_symbol& symbol : file.imports) {
    if (symbol.version < is_selected.size() && is_selected[symbol.version])
      names.push_back(symbol.name);
  }
  return names;
}

}  // namespace elf
CULOAD_END_DETAIL
