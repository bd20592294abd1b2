// The libraries that this process has loaded, on POSIX.
#pragma once
#ifndef _WIN32

#include "module_walk.hpp"
#include "process.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// Copies a string that the loader owns. ThreadSanitizer cannot see the loader's lock, and would
/// take strlen here for a race with the dlopen that wrote it.
__attribute__((no_sanitize("thread"))) inline string copy_name(const volatile char* name) {
  string_builder text;
  if (!name) return {};
  for (char c = *name; c != '\0'; c = *++name) text += c;
  return text.finish();
}

/// Null if the module has no segment of that type.
inline const elf::elf64_phdr* first_segment(const module_info& module, std::uint32_t type) {
  for (std::size_t i = 0; i < module.dlpi_phnum; ++i) {
    if (module.dlpi_phdr[i].p_type == type) return &module.dlpi_phdr[i];
  }
  return nullptr;
}

inline std::uintptr_t address_of(const module_info& module, const elf::elf64_phdr& segment) {
  return module.dlpi_addr + segment.p_vaddr;
}

/// Reads the SONAME from memory, since the file may have been replaced or deleted.
inline string mapped_soname(const module_info& module) {
  const elf::elf64_phdr* dynamic = first_segment(module, elf::pt_dynamic);
  if (!dynamic) return {};
  std::uintptr_t string_table = 0;
  std::uintptr_t soname_offset = 0;
  const auto* entry = reinterpret_cast<const elf::elf64_dyn*>(address_of(module, *dynamic));
  for (; entry->d_tag != elf::dt_null; ++entry) {
    if (entry->d_tag == elf::dt_strtab) string_table = entry->d_val;
    if (entry->d_tag == elf::dt_soname) soname_offset = entry->d_val;
  }
  if (string_table == 0 || soname_offset == 0) return {};
  // glibc relocates this address, and musl does not.
  if (string_table < module.dlpi_addr) string_table += module.dlpi_addr;
  return copy_name(reinterpret_cast<const char*>(string_table + soname_offset));
}

/// In load order. RTLD_NOLOAD is no substitute: on a miss it opens files, and hangs on a pipe.
inline vector<process_module> mapped_modules() {
  vector<process_module> modules;
  walk_modules([&](const module_info& module) {
    string path = copy_name(module.dlpi_name);
    if (!path.empty()) modules.push_back({path, mapped_soname(module)});
    return walk_step::go_on;
  });
  return modules;
}

inline string executable_path() {
  string path = link_target("/proc/self/exe");
  if (!path.empty()) return path;
  // Without /proc there is only the name that was given to exec, which the caller chose.
  const auto* started_as = reinterpret_cast<const char*>(libc::getauxval(libc::at_execfn));
  if (!started_as || is_privileged()) return {};
  return real_path(started_as);
}

inline bool contains_address(const module_info& module, const void* address) {
  for (std::size_t i = 0; i < module.dlpi_phnum; ++i) {
    const elf::elf64_phdr& segment = module.dlpi_phdr[i];
    const auto distance = reinterpret_cast<std::uintptr_t>(address) - address_of(module, segment);
    if (segment.p_type == elf::pt_load && distance < segment.p_memsz) return true;
  }
  return false;
}

/// The file that `address` lies in; empty if there is none.
inline string module_path(const void* address) {
  optional<string> name;
  walk_modules([&](const module_info& module) {
    if (!module.dlpi_name || !contains_address(module, address)) return walk_step::go_on;
    name = copy_name(module.dlpi_name);
    return walk_step::stop;
  });
  if (!name) return {};
  // glibc gives the program itself no name.
  return name->empty() ? executable_path() : absolute(*name);
}

/// The link in /proc to the file that is mapped at these addresses. Its name is the range of whole
/// pages, in hexadecimal with no leading zeros.
inline string map_files_link(std::uintptr_t start, std::uintptr_t size) {
  const std::uintptr_t page_size = libc::getauxval(libc::at_pagesz);
  const auto page_of = [&](std::uintptr_t address) {
    const string padded = hex(address - address % page_size, 16);
    return padded.substr(leading(padded, "0").size());
  };
  return cat({"/proc/self/map_files/", page_of(start), "-", page_of(start + size + page_size - 1)});
}

/// What the kernel has mapped for the module of that name. The name itself may be relative to a
/// directory that the process has left, or lead to a newer file by now.
inline mapped_file file_of_module(const string& name) {
  string link;
  walk_modules([&](const module_info& module) {
    if (copy_name(module.dlpi_name) != name) return walk_step::go_on;
    if (const elf::elf64_phdr* segment = first_segment(module, elf::pt_load)) {
      link = map_files_link(address_of(module, *segment), segment->p_filesz);
    }
    return walk_step::stop;
  });

  constexpr string_view deleted_marker = " (deleted)";  // the kernel's, in every locale
  mapped_file mapped;
  mapped.path = link_target(link);
  mapped.deleted = ends_with(mapped.path, deleted_marker);
  if (mapped.deleted)
    mapped.path = mapped.path.substr(0, mapped.path.size() - deleted_marker.size());
  return mapped;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
