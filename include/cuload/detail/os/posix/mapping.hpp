// Finds out whether dlopen failed because the file could not be mapped. dlerror's text cannot say:
// it contains the path, and may be translated. So this asks the kernel for the mappings that the
// loader needs. It touches no page and runs no code.
#pragma once
#ifndef _WIN32

#include "api.hpp"
#include "files.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// What the loader must map for one library.
struct mapping_needs {
  std::uint64_t span = 0;      // from its first PT_LOAD segment to the end of its last
  std::uint64_t writable = 0;  // the bytes that count as private memory
  bool executable = false;
};

/// Empty if `library` is not an ELF file of this process's class, or has nothing to map.
inline optional<mapping_needs> read_mapping_needs(const file& library) {
  elf::elf64_ehdr header = {};
  elf::elf64_phdr segment = {};
  if (library.read(0, &header, sizeof header) != sizeof header) return std::nullopt;
  const bool is_elf = string_view(header.e_ident.ei_mag, elf::magic.size()) == elf::magic;
  if (!is_elf || header.e_phentsize != sizeof segment) return std::nullopt;

  mapping_needs needs;
  std::uint64_t lowest = UINT64_MAX;
  std::uint64_t highest = 0;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    const std::uint64_t at = header.e_phoff + i * sizeof segment;
    if (library.read(at, &segment, sizeof segment) != sizeof segment) return std::nullopt;
    if (segment.p_type != elf::pt_load) continue;
    lowest = (std::min<std::uint64_t>)(lowest, segment.p_vaddr);
    highest = (std::max<std::uint64_t>)(highest, segment.p_vaddr + segment.p_memsz);
    if ((segment.p_flags & elf::pf_w) != 0) needs.writable += segment.p_memsz;
    if ((segment.p_flags & elf::pf_x) != 0) needs.executable = true;
  }
  if (highest <= lowest) return std::nullopt;
  needs.span = highest - lowest;
  return needs;
}

/// Makes a private mapping, and removes it again.
inline bool can_map(std::uint64_t size, int protection, int flags, int descriptor) {
  const std::size_t length = at_most(size, SIZE_MAX);
  void* address = libc::mmap(nullptr, length, protection, libc::map_private | flags, descriptor, 0);
  if (reinterpret_cast<std::intptr_t>(address) == libc::map_failed) return false;
  libc::munmap(address, length);
  return true;
}

inline bool can_map_memory(std::uint64_t size, int protection) {
  // The loader also needs room to align the library, and for the system libraries that it depends
  // on, such as libstdc++. A failed dlopen has unmapped those again.
  constexpr std::uint64_t margin = 16U << 20U;
  return can_map(size + margin, protection, libc::map_anonymous, -1);
}

inline bool can_map_code(const file& library) {
  return can_map(1, libc::prot_read | libc::prot_exec, 0,
                 static_cast<int>(library.native_handle()));
}

/// In bytes; 0 if there is none.
inline std::uint64_t limit_on(int resource) {
  libc::resource_limit limit = {};
  return libc::getrlimit(resource, &limit) == 0 && limit.current != libc::rlim_infinity
             ? limit.current
             : 0;
}

/// `ulimit -v`, likewise.
inline std::uint64_t address_space_limit() { return limit_on(libc::rlimit_as); }

/// The limit is the obstacle if there is one. Otherwise memory itself has run out.
inline mapping_obstacle limit_or_memory(std::uint64_t limit, mapping_obstacle::kind_type kind) {
  return {limit == 0 ? mapping_obstacle::memory : kind, limit};
}

inline bool is_on_noexec_mount(const string& path) {
  libc::mount_status mount = {};
  return libc::statvfs(path.c_str(), &mount) == 0 && (mount.flags & libc::st_noexec) != 0;
}

/// None also where the file gives no evidence, as when it is absent.
inline mapping_obstacle find_mapping_obstacle(const string& path) {
  file library;
  if (library.open(path) || library.type != file_type::regular) return {};
  const optional<mapping_needs> needs = read_mapping_needs(library);
  if (!needs) return {};
  if (!can_map_memory(needs->span, libc::prot_none))
    return limit_or_memory(limit_on(libc::rlimit_as), mapping_obstacle::address_space_limit);
  if (!can_map_memory(needs->writable, libc::prot_read | libc::prot_write))
    return limit_or_memory(limit_on(libc::rlimit_data), mapping_obstacle::data_limit);
  if (!needs->executable || can_map_code(library)) return {};
  return {is_on_noexec_mount(path) ? mapping_obstacle::noexec_mount
                                   : mapping_obstacle::execution_forbidden};
}

}  // namespace os
CULOAD_END_DETAIL

#endif
