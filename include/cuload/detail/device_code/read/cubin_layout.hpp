// A cubin is an ELF file for em_cuda, with machine code for one architecture. NVIDIA publishes no
// specification; these names are from LLVM's llvm/BinaryFormat/ELF.h.
#pragma once

#include <cstdint>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace cubin {

// ei_abiversion, on which the meaning of e_flags depends.
inline constexpr std::uint8_t elfabiversion_cuda_v1 = 7;
inline constexpr std::uint8_t elfabiversion_cuda_v2 = 8;

// e_flags in the first ABI. The architecture is 10 * major + minor.
inline constexpr std::uint32_t ef_cuda_sm = 0xFF;
inline constexpr std::uint32_t ef_cuda_accelerators_v1 = 0x800;  // the suffix 'a'

// e_flags in the second.
inline constexpr std::uint32_t ef_cuda_sm_mask = 0xFF00;
inline constexpr std::uint32_t ef_cuda_sm_offset = 8;

}  // namespace cubin
CULOAD_END_DETAIL
