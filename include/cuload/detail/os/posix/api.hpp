// What cuload needs of <link.h> and <sys/auxv.h>. Both include <elf.h>, whose 2,300 macros clash
// with the names in LLVM's headers. A program may still include them, before or after this.
#pragma once
#ifndef _WIN32

#include <unistd.h>

#include <cuload/detail/os/elf_layout.hpp>

// NOLINTBEGIN(readability-redundant-declaration)
extern "C" {
struct dl_phdr_info;
int dl_iterate_phdr(int (*)(dl_phdr_info*, std::size_t, void*), void*);
#ifdef __GLIBC__
unsigned long getauxval(unsigned long) noexcept;
#else
unsigned long getauxval(unsigned long);
#endif
}
// NOLINTEND(readability-redundant-declaration)

CULOAD_BEGIN_DETAIL
namespace os {

/// How a dl_phdr_info starts.
struct module_info {
  std::uintptr_t dlpi_addr;
  const char* dlpi_name;
  const elf::elf64_phdr* dlpi_phdr;
  std::uint16_t dlpi_phnum;
};

inline constexpr unsigned long at_pagesz = 6;
inline constexpr unsigned long at_platform = 15;
inline constexpr unsigned long at_hwcap = 16;
inline constexpr unsigned long at_secure = 23;
inline constexpr unsigned long at_execfn = 31;

}  // namespace os
CULOAD_END_DETAIL

#endif
