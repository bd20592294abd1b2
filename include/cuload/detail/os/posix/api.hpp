// What cuload needs of Linux's C library, under names of its own. The system's headers would define
// thousands of macros in every file that includes cuload, and those of <elf.h> clash with LLVM's
// names. A program may still include them. tests/specifications/libc.hpp compares the two.
#pragma once

#ifndef _WIN32
#include <cerrno>
#include <cstddef>
#include <cstdint>

#include <cuload/detail/os/elf_layout.hpp>

#if !defined(__LP64__) || !(defined(__x86_64__) || defined(__aarch64__) || \
                            defined(__powerpc64__) || defined(__riscv) || defined(__loongarch__))
#error "cuload knows the system calls of 64-bit x86, Arm, POWER, RISC-V and LoongArch only"
#endif

/// Declares the C function `symbol`.
#define CULOAD_DETAIL_LIBC(result, name, symbol, ...) \
  CULOAD_VISIBLE result name(__VA_ARGS__) __asm__(#symbol)

CULOAD_BEGIN_DETAIL
namespace os::libc {

struct time_value {
  std::int64_t seconds;
  std::int64_t nanoseconds;
};

// What differs among processors.
#if defined(__x86_64__) || defined(__powerpc64__)
struct file_status {
  std::uint64_t device, inode, links;
  std::uint32_t mode, user, group, padding;
  std::uint64_t special_device;
  std::int64_t size, block_size, blocks;
  time_value accessed, modified, changed;
  std::int64_t reserved[3];
};
inline constexpr int stat_version = 1;
#else
struct file_status {
  std::uint64_t device, inode;
  std::uint32_t mode, links, user, group;
  std::uint64_t special_device, padding;
  std::int64_t size, block_size, blocks;
  time_value accessed, modified, changed;
  std::int64_t reserved;
};
inline constexpr int stat_version = 0;
#endif

#if defined(__aarch64__) || defined(__powerpc64__)
inline constexpr int o_directory = 040000, o_nofollow = 0100000;
#else
inline constexpr int o_directory = 0200000, o_nofollow = 0400000;
#endif

#if defined(__x86_64__)
inline constexpr long sys_close = 3, sys_gettid = 186, sys_getdents64 = 217;
#elif defined(__powerpc64__)
inline constexpr long sys_close = 6, sys_gettid = 207, sys_getdents64 = 202;
#else
inline constexpr long sys_close = 57, sys_gettid = 178, sys_getdents64 = 61;
#endif

// Files.
inline constexpr int o_rdonly = 0, o_rdwr = 2, o_noctty = 0400, o_nonblock = 04000,
                     o_cloexec = 02000000, o_path = 010000000;
inline constexpr std::uint32_t s_ifmt = 0170000, s_ifreg = 0100000, s_ifdir = 040000,
                               s_ifchr = 020000, s_isuid = 04000, s_iroth = 04, s_iwoth = 02;
inline constexpr int x_ok = 1;
inline constexpr std::size_t path_max = 4096;
inline constexpr unsigned long st_noexec = 8;

struct mount_status {
  unsigned long before_flags[9];
  unsigned long flags;
  unsigned long after_flags[4];
};

CULOAD_DETAIL_LIBC(int, open, open, const char* path, int flags, ...);
CULOAD_DETAIL_LIBC(long, pread, pread, int descriptor, void* into, std::size_t count, long offset);
CULOAD_DETAIL_LIBC(long, readlink, readlink, const char* path, char* into, std::size_t size);
CULOAD_DETAIL_LIBC(char*, realpath, realpath, const char* path, char* into);
CULOAD_DETAIL_LIBC(int, access, access, const char* path, int mode);
CULOAD_DETAIL_LIBC(int, statvfs, statvfs, const char* path, void* status);
CULOAD_DETAIL_LIBC(long, syscall, syscall, long number, ...);

#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 33
CULOAD_DETAIL_LIBC(int, xstat, __xstat, int version, const char* path, void* status);
CULOAD_DETAIL_LIBC(int, fxstat, __fxstat, int version, int descriptor, void* status);
inline int stat(const char* path, void* status) { return xstat(stat_version, path, status); }
inline int fstat(int descriptor, void* status) { return fxstat(stat_version, descriptor, status); }
#else
CULOAD_DETAIL_LIBC(int, stat, stat, const char* path, void* status);
CULOAD_DETAIL_LIBC(int, fstat, fstat, int descriptor, void* status);
#endif

// Memory.
inline constexpr int prot_none = 0, prot_read = 1, prot_write = 2, prot_exec = 4;
inline constexpr int map_private = 2, map_anonymous = 0x20;
inline constexpr std::intptr_t map_failed = -1;
inline constexpr int rlimit_data = 2, rlimit_as = 9;
inline constexpr std::uint64_t rlim_infinity = UINT64_MAX;

struct resource_limit {
  std::uint64_t current, most;
};

CULOAD_DETAIL_LIBC(void*, mmap, mmap, void* address, std::size_t size, int protection, int flags,
                   int descriptor, long offset);
CULOAD_DETAIL_LIBC(int, munmap, munmap, void* address, std::size_t size);
CULOAD_DETAIL_LIBC(int, getrlimit, getrlimit, int resource, void* limit);

// The process and its threads.
inline constexpr unsigned long at_pagesz = 6, at_platform = 15, at_hwcap = 16, at_secure = 23,
                               at_execfn = 31;
inline constexpr int cancel_enable = 0, cancel_disable = 1;

extern CULOAD_VISIBLE char** environment __asm__("environ");
CULOAD_DETAIL_LIBC(unsigned long, getauxval, getauxval, unsigned long type);
CULOAD_DETAIL_LIBC(unsigned, geteuid, geteuid, void);
CULOAD_DETAIL_LIBC(int, getpid, getpid, void);
CULOAD_DETAIL_LIBC(int, getppid, getppid, void);
CULOAD_DETAIL_LIBC(int, usleep, usleep, unsigned microseconds);
CULOAD_DETAIL_LIBC(int, set_cancel_state, pthread_setcancelstate, int state, int* earlier);

// The loader.
inline constexpr int rtld_local = 0, rtld_lazy = 1, rtld_now = 2, rtld_noload = 4,
                     rtld_global = 0x100, rtld_nodelete = 0x1000;
inline constexpr int rtld_di_serinfo = 4, rtld_di_serinfosize = 5;
inline constexpr void* rtld_default = nullptr;

/// How a dl_phdr_info starts.
struct module_info {
  std::uintptr_t dlpi_addr;
  const char* dlpi_name;
  const elf::elf64_phdr* dlpi_phdr;
  std::uint16_t dlpi_phnum;
};

/// Dl_serpath.
struct search_entry {
  const char* name;
  unsigned flags;
};

/// Dl_serinfo. The other entries follow the first.
struct search_info {
  std::size_t size;
  unsigned count;
  search_entry first;
};

CULOAD_DETAIL_LIBC(void*, dlopen, dlopen, const char* path, int mode);
CULOAD_DETAIL_LIBC(int, dlclose, dlclose, void* handle);
CULOAD_DETAIL_LIBC(void*, dlsym, dlsym, void* handle, const char* name);
CULOAD_DETAIL_LIBC(char*, dlerror, dlerror, void);
CULOAD_DETAIL_LIBC(int, dlinfo, dlinfo, void* handle, int request, void* answer);
CULOAD_DETAIL_LIBC(int, dl_iterate_phdr, dl_iterate_phdr,
                   int (*visit)(void* module, std::size_t size, void* data), void* data);
CULOAD_DETAIL_LIBC(const char*, glibc_release, gnu_get_libc_version, void);

}  // namespace os::libc

namespace os {
using libc::module_info;
}
CULOAD_END_DETAIL
#endif
