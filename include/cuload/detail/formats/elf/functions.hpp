// The constants in an ELF file's functions, read without running them. patchelf and strip never
// change code.
#pragma once

#include "machine_code.hpp"
#include "symbols.hpp"

CULOAD_BEGIN_DETAIL
namespace elf {

/// Code, by its address once it is loaded.
struct code_range {
  std::uint64_t address = 0;
  std::size_t size = 0;
};

/// Empty if the file does not export `name`, or that is too long to be a mere getter.
inline code_range find_function(reader& in, const image& file, string_view name) {
  constexpr std::uint64_t longest_getter = 4096;
  const std::uint64_t index = find_export(in, file, name);
  if (index == stn_undef) return {};
  const auto symbol = in.record<elf64_sym>(symbol_at(file, index));
  if (symbol.st_size > longest_getter) return {};
  return {symbol.st_value, static_cast<std::size_t>(symbol.st_size)};
}

/// None for code outside the file. That is no damage, since the target of a call may be a guess.
inline code_operands operands_in(reader& in, const image& file, code_range code) {
  const std::uint64_t offset = file.addresses.offset(code.address);
  if (code.size == 0 || !in.contains({offset, code.size})) return {};
  return read_operands(in.bytes(offset, code.size), in.field(0, &elf64_ehdr::e_machine));
}

inline void append_constants(const code_operands& operands, vector<std::uint32_t>& all) {
  all.append(operands.results);
  all.append(operands.constants);
}

inline vector<std::uint32_t> constants_in(reader& in, const image& file, code_range code) {
  vector<std::uint32_t> all;
  append_constants(operands_in(in, file, code), all);
  return all;
}

/// Those at the start of the first few functions that `code` calls. These have no symbols, so their
/// lengths are not known.
inline vector<std::uint32_t> constants_in_callees(reader& in, const image& file, code_range code) {
  constexpr std::size_t most_callees = 4;
  constexpr std::size_t start_size = 64;
  vector<std::int64_t> calls = operands_in(in, file, code).calls;
  calls.truncate(most_callees);
  vector<std::uint32_t> all;
  for (const std::int64_t distance : calls) {
    const std::uint64_t callee = code.address + static_cast<std::uint64_t>(distance);
    append_constants(operands_in(in, file, {callee, start_size}), all);
  }
  return all;
}

}  // namespace elf
CULOAD_END_DETAIL
