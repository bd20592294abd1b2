// Bounds on what cuload reads, far above real use. A file that exceeds one is refused, and a
// search fails. But of a directory, a text file, a scan and nested installs, the rest is left out.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuload/config.hpp>

CULOAD_BEGIN_DETAIL
namespace limits {

inline constexpr std::size_t locations = 100'000;            // on one search path
inline constexpr std::size_t directory_entries = 1'000'000;  // in one directory
inline constexpr std::size_t text_file = 16U << 20U;         // ld.so.cache, RECORD, .pth
inline constexpr std::size_t name = 4096;                    // of a library, version or PE import
inline constexpr std::size_t rpath = 1U << 20U;              // an RPATH or RUNPATH
inline constexpr std::size_t elf_symbol = 1U << 20U;         // a C++ name may be very long
inline constexpr std::size_t segments = 1024;        // of an ELF file, or sections of a PE image
inline constexpr std::size_t table = 65'536;         // dynamic entries, versions, hash chains
inline constexpr std::size_t needed = 4096;          // libraries that one file names
inline constexpr std::size_t symbols = 4'000'000;    // or sections, or fat binary entries
inline constexpr std::size_t names = 64U << 20U;     // bytes of names taken from one file
inline constexpr std::uint64_t scan = 256U << 20U;   // of constants, searched for a library's name
inline constexpr std::size_t plan = 256;             // libraries in one plan
inline constexpr std::size_t followed = 4096;        // other libraries behind one file
inline constexpr std::size_t steps = 200'000;        // candidates tried for one CUDA major
inline constexpr std::size_t excluded = 64;          // libraries passed over for a component
inline constexpr std::size_t nested_installs = 256;  // inside one install
inline constexpr std::size_t nesting = 6;            // of installs inside each other

}  // namespace limits
CULOAD_END_DETAIL
