// The processors that cuload can name, and the one that this process runs on.
#pragma once

#include <cuload/detail/base/text.hpp>

CULOAD_BEGIN_DETAIL
namespace os {

// ELF's e_machine.
inline constexpr std::uint16_t em_386 = 3;
inline constexpr std::uint16_t em_ppc64 = 21;
inline constexpr std::uint16_t em_x86_64 = 62;
inline constexpr std::uint16_t em_aarch64 = 183;

// COFF's Machine.
inline constexpr std::uint16_t image_file_machine_unknown = 0;
inline constexpr std::uint16_t image_file_machine_i386 = 0x014C;
inline constexpr std::uint16_t image_file_machine_amd64 = 0x8664;
inline constexpr std::uint16_t image_file_machine_arm64 = 0xAA64;

// The flags of an entry of ld.so.cache.
inline constexpr std::uint32_t flag_elf_libc6 = 0x0003;
inline constexpr std::uint32_t flag_x8664_lib64 = 0x0300;
inline constexpr std::uint32_t flag_powerpc_lib64 = 0x0500;
inline constexpr std::uint32_t flag_aarch64_lib64 = 0x0A00;

/// A processor, as each format spells it.
struct processor {
  string_view name;
  std::uint16_t elf;
  std::uint16_t pe;
  std::uint32_t ld_cache;
};

inline constexpr processor processors[] = {
    {"x86_64", em_x86_64, image_file_machine_amd64, flag_elf_libc6 | flag_x8664_lib64},
    {"aarch64", em_aarch64, image_file_machine_arm64, flag_elf_libc6 | flag_aarch64_lib64},
    {"ppc64le", em_ppc64, image_file_machine_unknown, flag_elf_libc6 | flag_powerpc_lib64},
    {"x86", em_386, image_file_machine_i386, flag_elf_libc6},
};

constexpr processor processor_named(string_view name) {
  for (const processor& known : processors) {
    if (known.name == name) return known;
  }
  return {};
}

/// This process's processor. If CUDA does not support it, its name is empty and its numbers are 0.
#if defined(CULOAD_DETAIL_FOR_PROCESSOR)  // as CULOAD_DETAIL_FOR_BUILD in platform.hpp
inline constexpr processor cpu = processor_named(CULOAD_DETAIL_FOR_PROCESSOR);
#elif defined(__x86_64__) || defined(_M_X64)
inline constexpr processor cpu = processor_named("x86_64");
#elif defined(__aarch64__) || defined(_M_ARM64)
inline constexpr processor cpu = processor_named("aarch64");
#elif defined(__powerpc64__)
inline constexpr processor cpu = processor_named("ppc64le");
#else
inline constexpr processor cpu = {};
#endif

}  // namespace os
CULOAD_END_DETAIL
