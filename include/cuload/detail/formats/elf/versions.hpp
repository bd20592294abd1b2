// The symbol versions that an ELF file needs and defines. Both tables are linked lists, so a
// damaged one may be endless: past limits::table records the reader is marked as failed.
#pragma once

#include <cuload/detail/formats/image.hpp>
#include <cuload/detail/os/elf_layout.hpp>

CULOAD_BEGIN_DETAIL
namespace elf {

/// Reads the versions that are needed of one library. The loader does without a weak one.
inline void read_needs_of_library(reader& in, std::uint64_t verneed_at, const elf64_verneed& need,
                                  image& out) {
  const string library = in.text(out.strings_at + need.vn_file);
  std::uint64_t at = verneed_at + need.vn_aux;
  for (unsigned i = 0; i < need.vn_cnt && !in.failed(); ++i) {
    const auto needed = in.record<elf64_vernaux>(at);
    at += needed.vna_next;
    if ((needed.vna_flags & ver_flg_weak) != 0) continue;
    out.version_needs.push_back(
        {library, in.text(out.strings_at + needed.vna_name), version_index(needed.vna_other)});
  }
}

/// Reads the DT_VERNEED table that starts at `at`.
inline void read_version_needs(reader& in, std::uint64_t at, image& out) {
  std::size_t records = 0;
  while (!in.failed()) {
    const auto need = in.record<elf64_verneed>(at);
    records += 1U + need.vn_cnt;
    if (records >= limits::table) in.fail();
    read_needs_of_library(in, at, need, out);
    if (need.vn_next == 0) return;
    at += need.vn_next;
  }
}

/// Reads the DT_VERDEF table that starts at `at`.
inline void read_versions_defined(reader& in, std::uint64_t at, image& out) {
  while (!in.failed()) {
    // The first auxiliary record names the version itself, and any others its parents.
    const auto definition = in.record<elf64_verdef>(at);
    const std::uint32_t name = in.field(at + definition.vd_aux, &elf64_verdaux::vda_name);
    out.versions_defined.push_back(in.text(out.strings_at + name));
    if (out.versions_defined.size() >= limits::table) in.fail();
    if (definition.vd_next == 0) return;
    at += definition.vd_next;
  }
}

}  // namespace elf
CULOAD_END_DETAIL
