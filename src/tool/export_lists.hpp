// All that a library exports, for writing its link stubs.
#pragma once

#include <cuload/detail/formats/native.hpp>

CULOAD_BEGIN_DETAIL

namespace elf {

/// A GNU hash table does not state it: the last chain ends at the last symbol.
inline std::uint64_t symbol_count(reader& in, const image& file) {
  if (file.gnu_hash_at == 0)
    return file.hash_at == 0 ? 0 : in.field(file.hash_at, &hash_header::nchain);
  const hash_table table = read_gnu_hash_table(in, file.gnu_hash_at);
  if (table.bucket_count > limits::symbols) in.fail();
  std::uint64_t last = 0;
  for (std::uint32_t bucket = 0; bucket < table.bucket_count && !in.failed(); ++bucket) {
    last = (std::max)(last, table.first_symbol(in, bucket));
  }
  if (last == stn_undef || last < table.first_hashed) return 0;
  while (!in.failed() && (table.link_of(in, last) & gnu_hash_end_of_chain) == 0) {
    if (++last > limits::symbols) in.fail();
  }
  return last + 1;
}

inline strings exported_functions(reader& in, const image& file) {
  const std::uint64_t count = symbol_count(in, file);
  if (count > limits::symbols) in.fail();
  strings names;
  for (std::uint64_t index = 0; index < count && !in.failed(); ++index) {
    const auto symbol = in.record<elf64_sym>(symbol_at(file, index));
    const bool is_export =
        symbol.st_shndx != shn_undef && elf64_st_bind(symbol.st_info) != stb_local;
    if (is_export && elf64_st_type(symbol.st_info) == stt_func) {
      names.push_back(in.text(file.strings_at + symbol.st_name, limits::elf_symbol));
    }
  }
  return names;
}

}  // namespace elf

namespace pe {

/// The format does not tell functions from data.
inline strings exported_functions(reader& in, const image& file) {
  if (file.exports_at == 0) return {};
  const rva name_table = in.field(file.exports_at, &image_export_directory::address_of_names);
  const std::uint64_t name_table_at = file.addresses.offset(name_table);
  const std::uint64_t count = in.field(file.exports_at, &image_export_directory::number_of_names);
  if (count > limits::symbols) in.fail();
  strings names;
  for (std::uint64_t index = 0; index < count && !in.failed(); ++index) {
    names.push_back(
        in.text(file.addresses.offset(in.record<rva>(name_table_at + index * sizeof(rva)))));
  }
  return names;
}

}  // namespace pe

inline strings exported_functions(reader& in, const image& file) {
  using function = strings (*)(reader&, const image&);
  constexpr os::per_platform<function> readers = {elf::exported_functions, pe::exported_functions};
  return readers.here()(in, file);
}

CULOAD_END_DETAIL
