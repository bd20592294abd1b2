// glibc's hardware capabilities. No function reports them, so this repeats how ld.so chooses them.
#pragma once
#ifndef _WIN32

#include <cuload/detail/os/loader_settings.hpp>

#include "loader.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// A legacy subdirectory, and its bit in an entry of ld.so.cache.
struct legacy_hwcap {
  string_view name;
  unsigned cache_bit;
};

inline constexpr legacy_hwcap legacy_hwcaps[] = {
    {"x86_64", 1}, {"avx512_1", 2}, {"atomics", 8}, {"haswell", 50}, {"xeon_phi", 51}, {"tls", 63},
};

/// The kernel's name for the processor.
inline string kernel_platform() {
  const auto* name = reinterpret_cast<const char*>(libc::getauxval(libc::at_platform));
  return name ? name : "";
}

#if defined(__x86_64__)

struct cpuid_registers {
  std::uint32_t eax = 0;
  std::uint32_t ebx = 0;
  std::uint32_t ecx = 0;
  std::uint32_t edx = 0;
};

inline cpuid_registers run_cpuid(std::uint32_t leaf) {
  cpuid_registers out;
  __asm__("cpuid" : "=a"(out.eax), "=b"(out.ebx), "=c"(out.ecx), "=d"(out.edx) : "a"(leaf), "c"(0));
  return out;
}

/// Bits of the three registers of CPUID that the levels of x86-64 are defined by.
struct x86_features {
  std::uint32_t leaf_1_ecx = 0;
  std::uint32_t leaf_7_ebx = 0;
  std::uint32_t leaf_80000001_ecx = 0;

  [[nodiscard]] bool has_all(const x86_features& wanted) const {
    return (wanted.leaf_1_ecx & ~leaf_1_ecx) == 0 && (wanted.leaf_7_ebx & ~leaf_7_ebx) == 0 &&
           (wanted.leaf_80000001_ecx & ~leaf_80000001_ecx) == 0;
  }
};

// SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT; LAHF.
inline constexpr x86_features x86_64_v2 = {0x00982201, 0, 0x01};
// FMA, MOVBE, AVX, F16C; BMI1, AVX2, BMI2; LZCNT.
inline constexpr x86_features x86_64_v3 = {0x30401000, 0x00000128, 0x20};
// AVX512F, DQ, CD, BW, VL.
inline constexpr x86_features x86_64_v4 = {0, 0xD0030000, 0};
// FMA, MOVBE, POPCNT; BMI1, AVX2, BMI2; LZCNT.
inline constexpr x86_features haswell_features = {0x00C01000, 0x00000128, 0x20};
// AVX512PF, ER, CD.
inline constexpr x86_features xeon_phi_features = {0, 0x1C000000, 0};

/// The features that glibc uses: since 2.33 it says which, less those that GLIBC_TUNABLES or the
/// kernel has turned off.
inline x86_features usable_x86_features() {
  struct cpuid_feature {  // as in <sys/platform/x86.h>
    cpuid_registers present;
    cpuid_registers active;
  };
  using leaf_function = const cpuid_feature* (*)(unsigned);
  const auto leaf = reinterpret_cast<leaf_function>(
      find_symbol(libc::rtld_default, "__x86_get_cpuid_feature_leaf"));
  if (leaf) return {leaf(0)->active.ecx, leaf(1)->active.ebx, leaf(2)->active.ecx};

  x86_features features = {run_cpuid(1).ecx, 0, run_cpuid(0x80000001).ecx};
  if (run_cpuid(0).eax >= 7) features.leaf_7_ebx = run_cpuid(7).ebx;
  return features;
}

/// `legacy_names` gets those that follow the platform.
inline hardware_capabilities capabilities_of_processor() {
  const x86_features features = usable_x86_features();
  hardware_capabilities found;
  int level = 2;
  for (const x86_features& added : {x86_64_v2, x86_64_v3, x86_64_v4}) {
    if (!features.has_all(added)) break;
    found.glibc_hwcaps.prepend(cat({"x86-64-v", level++}));
  }

  found.platform = kernel_platform();
  constexpr std::uint32_t intel_vendor_ebx = 0x756E6547;  // "Genu"
  if (run_cpuid(0).ebx == intel_vendor_ebx) {
    if (features.has_all(haswell_features)) found.platform = "haswell";
    if (features.has_all(xeon_phi_features)) found.platform = "xeon_phi";
    if (features.has_all(x86_64_v4)) found.legacy_names.push_back("avx512_1");
  }
  found.legacy_names.push_back("x86_64");
  return found;
}

#else

inline hardware_capabilities capabilities_of_processor() {
  hardware_capabilities found;
  found.platform = kernel_platform();
  constexpr unsigned long aarch64_atomics = 1UL << 8U;
  if (cpu.elf == em_aarch64 && (libc::getauxval(libc::at_hwcap) & aarch64_atomics) != 0) {
    found.legacy_names.push_back("atomics");
  }
  if (found.platform == "power10") found.glibc_hwcaps = {"power10", "power9"};
  if (found.platform == "power9") found.glibc_hwcaps = {"power9"};
  return found;
}

#endif

inline hardware_capabilities read_hardware_capabilities() {
  const version glibc = glibc_version();
  if (!glibc.known()) return {};
  hardware_capabilities found = capabilities_of_processor();
  if (glibc < version{2, 33}) found.glibc_hwcaps.clear();

  if (!found.platform.empty()) found.legacy_names.prepend(found.platform);
  found.legacy_names.prepend("tls");
  for (const legacy_hwcap& known : legacy_hwcaps) {
    if (contains(found.legacy_names, known.name))
      found.legacy_cache_bits |= 1ULL << known.cache_bit;
  }
  // Later releases search no legacy subdirectory, but still take one from an older ldconfig's
  // cache.
  if (glibc >= version{2, 37}) found.legacy_names.clear();
  return found;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
