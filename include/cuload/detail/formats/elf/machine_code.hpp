// The constants and the direct calls in a few hundred bytes of machine code.
//
// This is no disassembler. On x86-64, where instructions differ in length, it tries every byte as
// an opcode, and so also reports some that are none. A caller must know what it is looking for.
//
// Specified by Intel's Software Developer's Manual, volume 2, and by the Arm Architecture Reference
// Manual, in "A64 Base Instructions".
#pragma once

#include <array>

#include <cuload/detail/formats/bytes.hpp>
#include <cuload/detail/os/processor.hpp>

CULOAD_BEGIN_DETAIL

struct code_operands {
  vector<std::uint32_t> results;    // constants put in the register of a function's result
  vector<std::uint32_t> constants;  // the others
  vector<std::int64_t> calls;       // each target, as a distance from the start of the code
};

namespace x86_64 {

inline constexpr unsigned mov_eax_imm32 = 0xB8;  // plus the number of any other register
inline constexpr unsigned mov_edi_imm32 = 0xBF;
inline constexpr unsigned mov_rm_imm32 = 0xC7;
inline constexpr unsigned call_rel32 = 0xE8;

/// The length of the memory operand that starts with `modrm`: that byte, a SIB byte if it calls for
/// one, and the displacement. 0 if mov_rm_imm32 cannot have it; also for a global variable.
constexpr std::size_t memory_operand_size(unsigned modrm) {
  constexpr unsigned rm_sib = 4;
  constexpr unsigned rm_rip_relative = 5;
  constexpr std::size_t displacement_sizes[] = {0, 1, 4};  // by mod; 3 is a register
  const unsigned mod = modrm >> 6U;
  const unsigned reg = modrm >> 3U & 7U;
  const unsigned rm = modrm & 7U;
  if (reg != 0 || mod >= std::size(displacement_sizes)) return 0;
  if (mod == 0 && rm == rm_rip_relative) return 0;
  const std::size_t size = 1 + displacement_sizes[mod];
  return rm == rm_sib ? size + 1 : size;
}

inline code_operands read_operands(string_view code) {
  constexpr std::size_t imm32_size = 4;
  code_operands found;
  for (std::size_t at = 0; at + 1 + imm32_size <= code.size(); ++at) {
    const unsigned opcode = load_record<std::uint8_t>(&code[at]);
    const char* operand = &code[at + 1];
    if (opcode == mov_eax_imm32) {
      found.results.push_back(load_record<std::uint32_t>(operand));
    } else if (opcode > mov_eax_imm32 && opcode <= mov_edi_imm32) {
      found.constants.push_back(load_record<std::uint32_t>(operand));
    } else if (opcode == call_rel32) {
      const auto next_instruction = static_cast<std::int64_t>(at + 1 + imm32_size);
      found.calls.push_back(next_instruction + load_record<std::int32_t>(operand));
    } else if (opcode == mov_rm_imm32) {
      const std::size_t size = memory_operand_size(load_record<std::uint8_t>(operand));
      if (size == 0 || at + 1 + size + imm32_size > code.size()) continue;
      found.constants.push_back(load_record<std::uint32_t>(operand + size));
    }
  }
  return found;
}

}  // namespace x86_64

namespace aarch64 {

/// An instruction is of this kind if its bits under `mask` are `bits`.
struct encoding {
  std::uint32_t mask;
  std::uint32_t bits;

  [[nodiscard]] constexpr bool matches(std::uint32_t word) const { return (word & mask) == bits; }
};

inline constexpr encoding movz = {0x7FE00000, 0x52800000};         // sets the low 16 bits
inline constexpr encoding movk_lsl_16 = {0x7FE00000, 0x72A00000};  // then the next 16
inline constexpr encoding bl = {0xFC000000, 0x94000000};
inline constexpr std::size_t instruction_size = 4;
inline constexpr std::size_t register_count = 32;

constexpr std::uint32_t rd(std::uint32_t word) { return word & 0x1FU; }
constexpr std::uint32_t imm16(std::uint32_t word) { return word >> 5U & 0xFFFFU; }

/// In instructions, and signed.
constexpr std::int64_t imm26(std::uint32_t word) {
  constexpr std::uint32_t sign = 1U << 25U;
  return std::int64_t{word & (sign - 1)} - std::int64_t{word & sign};
}

inline code_operands read_operands(string_view code) {
  code_operands found;
  std::array<std::size_t, register_count> last_constant_in = {};  // its index plus 1
  for (std::size_t at = 0; at + instruction_size <= code.size(); at += instruction_size) {
    const auto word = load_record<std::uint32_t>(&code[at]);
    vector<std::uint32_t>& list = rd(word) == 0 ? found.results : found.constants;
    std::size_t& last = last_constant_in[rd(word)];
    if (movz.matches(word)) {
      list.push_back(imm16(word));
      last = list.size();
    } else if (movk_lsl_16.matches(word) && last != 0) {
      list[last - 1] |= imm16(word) << 16U;
    } else if (bl.matches(word)) {
      const std::int64_t distance = imm26(word) * std::int64_t{instruction_size};
      found.calls.push_back(static_cast<std::int64_t>(at) + distance);
    }
  }
  return found;
}

}  // namespace aarch64

/// `machine` is ELF's e_machine. Nothing is found for a processor that is not one of the two.
inline code_operands read_operands(string_view code, std::uint16_t machine) {
  if (machine == os::em_x86_64) return x86_64::read_operands(code);
  if (machine == os::em_aarch64) return aarch64::read_operands(code);
  return {};
}

CULOAD_END_DETAIL
