// The dynamic section of an ELF file: its names, and where its tables lie. On damage, these
// functions mark the reader as failed.
#pragma once

#include "versions.hpp"

CULOAD_BEGIN_DETAIL
namespace elf {

/// The entries before DT_NULL.
using dynamic_entries = vector<elf64_dyn>;

inline dynamic_entries read_dynamic_entries(reader& in, extent dynamic) {
  dynamic_entries entries;

  for (std::uint64_t at = dynamic.offset; at < dynamic.end(); at += sizeof(elf64_dyn)) {
    if (in.field(at, &elf64_dyn::d_tag) == dt_null) break;
    entries.push_back(in.record<elf64_dyn>(at));
  }
  return entries;
}

/// Null if the tag is absent. If it is repeated the last one counts, as it does for the loader.
inline const elf64_dyn* find_entry(const dynamic_entries& entries, std::int64_t tag) {
  for (std::size_t i = entries.size(); i > 0; --i) {
    if (entries[i - 1].d_tag == tag) return &entries[i - 1];
  }
  return nullptr;
}

/// 0 if the tag is absent.
inline std::uint64_t value_of(const dynamic_entries& entries, std::int64_t tag) {
  const elf64_dyn* entry = find_entry(entries, tag);
  return entry ? entry->d_val : 0;
}

/// Where in the file the table lies whose address a tag gives; 0 if the tag is absent.
inline std::uint64_t find_table(reader& in, const image& file, const dynamic_entries& entries,
                                std::int64_t tag) {
  const elf64_dyn* entry = find_entry(entries, tag);
  if (!entry) return 0;
  const std::uint64_t offset = file.addresses.offset(entry->d_val);
  if (offset >= in.size()) in.fail();
  return offset;
}

/// Whether the first and the last of `size` bytes at `address` are mapped from the file.
inline bool is_in_file(const reader& in, const image& file, std::uint64_t address,
                       std::uint64_t size) {
  if (size == 0) return true;
  const std::uint64_t first = file.addresses.offset(address);
  const std::uint64_t last = file.addresses.offset(address + size - 1);
  return in.contains({first, size}) && last < in.size();
}

/// Whether the relocations are all Elf64_Rela, and are as many as DT_RELACOUNT needs.
inline bool relocations_are_valid(const dynamic_entries& entries) {
  const std::uint64_t rela_size = value_of(entries, dt_relasz);
  if (rela_size != 0 && value_of(entries, dt_relaent) != sizeof(elf64_rela)) return false;
  if (value_of(entries, dt_pltrelsz) != 0 && value_of(entries, dt_pltrel) != dt_rela) return false;
  return value_of(entries, dt_relacount) <= rela_size / sizeof(elf64_rela);
}

/// Whether the file contains the relocations that the loader applies, and the functions that it
/// calls at the start and the end.
inline bool startup_data_is_in_file(const reader& in, const image& file,
                                    const dynamic_entries& entries) {
  static constexpr struct {
    std::int64_t address_tag;
    std::int64_t size_tag;
  } tables[] = {
      {dt_rela, dt_relasz},
      {dt_jmprel, dt_pltrelsz},
      {dt_relr, dt_relrsz},
      {dt_init_array, dt_init_arraysz},
      {dt_fini_array, dt_fini_arraysz},
  };
  for (const auto& table : tables) {
    const std::uint64_t address = value_of(entries, table.address_tag);
    if (!is_in_file(in, file, address, value_of(entries, table.size_tag))) return false;
  }
  for (const std::int64_t tag : {dt_init, dt_fini}) {
    const std::uint64_t function = value_of(entries, tag);
    if (function != 0 && !is_in_file(in, file, function, 1)) return false;
  }
  return true;
}

/// Reads DT_NEEDED, DT_SONAME, DT_FILTER and DT_AUXILIARY.
inline void read_library_names(reader& in, const dynamic_entries& entries, image& out) {
  for (const elf64_dyn& entry : entries) {
    if (in.failed()) return;
    if (entry.d_tag == dt_needed) out.needed.push_back(in.text(out.strings_at + entry.d_val));
    if (entry.d_tag == dt_soname) out.soname = in.text(out.strings_at + entry.d_val);
    if (entry.d_tag == dt_filter || entry.d_tag == dt_auxiliary) {
      out.filtees.push_back({in.text(out.strings_at + entry.d_val), entry.d_tag == dt_auxiliary});
    }
  }
  if (out.needed.size() + out.filtees.size() > limits::needed || contains(out.needed, ""))
    in.fail();
}

inline void find_rpath(const dynamic_entries& entries, image& out) {
  const elf64_dyn* runpath = find_entry(entries, dt_runpath);
  const elf64_dyn* entry = runpath ? runpath : find_entry(entries, dt_rpath);
  if (!entry) return;
  out.has_runpath = runpath != nullptr;
  out.rpath_is_inherited = runpath == nullptr;
  out.rpath_at = out.strings_at + entry->d_val;
}

inline void read_flags(const dynamic_entries& entries, image& out) {
  const std::uint64_t flags = value_of(entries, dt_flags_1);
  // A position-independent program has the e_type of a library, and only this flag to tell it by.
  if ((flags & df_1_pie) != 0) out.is_program = true;
  out.skips_default_directories = (flags & df_1_nodeflib) != 0;
  out.refuses_dlopen = (flags & df_1_noopen) != 0;
}

/// `out.addresses` must be filled in already.
inline void read_dynamic(reader& in, extent dynamic, image& out) {
  const dynamic_entries entries = read_dynamic_entries(in, dynamic);
  out.strings_at = find_table(in, out, entries, dt_strtab);
  out.symbols_at = find_table(in, out, entries, dt_symtab);
  out.symbol_versions_at = find_table(in, out, entries, dt_versym);
  out.hash_at = find_table(in, out, entries, dt_hash);
  out.gnu_hash_at = find_table(in, out, entries, dt_gnu_hash);
  const std::uint64_t verneed_at = find_table(in, out, entries, dt_verneed);
  const std::uint64_t verdef_at = find_table(in, out, entries, dt_verdef);

  if (out.strings_at == 0 || out.symbols_at == 0) in.fail();
  if (!relocations_are_valid(entries) || !startup_data_is_in_file(in, out, entries)) in.fail();
  if (in.failed()) return;

  read_flags(entries, out);
  read_library_names(in, entries, out);
  find_rpath(entries, out);
  if (verneed_at != 0) read_version_needs(in, verneed_at, out);
  if (verdef_at != 0) read_versions_defined(in, verdef_at, out);
}

}  // namespace elf
CULOAD_END_DETAIL
