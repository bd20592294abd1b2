// Where the system loader searches, on POSIX.
#pragma once
#ifndef _WIN32

#include "hwcaps.hpp"
#include "modules.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// What a program would get if this process started it now.
inline loader_environment inherited_environment() {
  loader_environment environment;
  environment.library_path = variable("LD_LIBRARY_PATH").value_or("");
  environment.preload = variable("LD_PRELOAD").value_or("");
  return environment;
}

inline bool is_set_uid(const string& path) {
  libc::file_status status = {};
  return libc::stat(path.c_str(), &status) == 0 && (status.mode & libc::s_isuid) != 0;
}

inline std::uint64_t page_size() { return libc::getauxval(libc::at_pagesz); }

#ifdef __GLIBC__

/// The search path of an open object, by the steps that dlinfo(3) gives.
inline strings search_path_of(void* handle) {
  libc::search_info sizes = {};
  if (libc::dlinfo(handle, libc::rtld_di_serinfosize, &sizes) != 0) return {};
  auto* info = static_cast<libc::search_info*>(allocate(sizes.size + sizeof sizes));
  *info = sizes;
  if (libc::dlinfo(handle, libc::rtld_di_serinfo, info) != 0) return {};
  const libc::search_entry* paths = &info->first;
  strings directories;
  for (unsigned i = 0; i < info->count; ++i) directories.push_back(paths[i].name);
  return directories;
}

/// The DT_RPATH of a loaded module; empty if it has none, or has a DT_RUNPATH too.
inline string mapped_rpath(const module_info& module) {
  const elf::elf64_phdr* dynamic = first_segment(module, elf::pt_dynamic);
  if (!dynamic) return {};
  std::uintptr_t string_table = 0;
  const elf::elf64_dyn* rpath = nullptr;
  const auto* entry = reinterpret_cast<const elf::elf64_dyn*>(address_of(module, *dynamic));
  for (; entry->d_tag != elf::dt_null; ++entry) {
    if (entry->d_tag == elf::dt_runpath) return {};
    if (entry->d_tag == elf::dt_rpath) rpath = entry;
    if (entry->d_tag == elf::dt_strtab) string_table = entry->d_val;
  }
  if (!rpath || string_table == 0) return {};
  // glibc relocates this address, unless the dynamic section is read-only.
  if (string_table < module.dlpi_addr) string_table += module.dlpi_addr;
  return copy_name(reinterpret_cast<const char*>(string_table + rpath->d_val));
}

/// How many of the last of `directories` are the default ones. glibc does not mark them, but each
/// distribution builds it with one of a few lists.
inline std::size_t count_default_directories(const strings& directories) {
  const string multiarch =
      cat({"/lib/", cpu.name == "ppc64le" ? "powerpc64le" : cpu.name, "-linux-gnu"});
  const string_view known_lists[] = {
      cat({multiarch, " /usr", multiarch, " /lib /usr/lib"}),  // Debian, Ubuntu
      "/lib64 /usr/lib64",                                     // Fedora, RHEL, SUSE, Gentoo
      "/lib /usr/lib",
  };
  for (const string_view list : known_lists) {
    const std::size_t count = split(list, " ").size();
    if (count <= directories.size() &&
        detail::join({directories.end() - count, count}, " ") == list)
      return count;
  }
  // Arch has one, and so has a glibc with a prefix of its own.
  return at_most(1, directories.size());
}

/// $LIB is the first default directory below its prefix: "lib64", or "lib/x86_64-linux-gnu".
inline string lib_token_for(string_view first_default) {
  if (starts_with(first_default, "/lib")) return first_default.substr(1);
  return file_name(first_default);
}

/// It makes no system call.
inline loader_settings read_loader_settings() {
  loader_settings settings;
  bool is_program = true;
  walk_modules([&](const module_info& module) {
    if (std::exchange(is_program, false)) {
      settings.program_rpath = mapped_rpath(module);
      return walk_step::go_on;
    }
    const string soname = mapped_soname(module);
    if (!starts_with(soname, "ld-linux") && !starts_with(soname, "ld64.so"))
      return walk_step::go_on;
    settings.interpreter = copy_name(module.dlpi_name);
    return walk_step::stop;
  });

  // The program's own search path has its RUNPATH too, which serves nobody else. ld.so has none.
  const char* name = settings.interpreter.empty() ? nullptr : settings.interpreter.c_str();
  void* handle = libc::dlopen(name, libc::rtld_lazy | libc::rtld_noload);
  if (!handle) return settings;
  strings directories = search_path_of(handle);
  libc::dlclose(handle);

  const std::size_t defaults = count_default_directories(directories);
  settings.default_directories.append({directories.end() - defaults, defaults});
  directories.truncate(directories.size() - defaults);
  settings.added_directories = std::move(directories);
  if (defaults != 0) settings.lib = lib_token_for(settings.default_directories[0]);
  return settings;
}

#else

/// musl cannot be asked, so this repeats its rules.
inline loader_settings read_loader_settings() {
  loader_settings settings;
  settings.is_musl = true;
  const string from_variable = inherited_environment().library_path;
  for (const string_view directory : split(from_variable, ":\n")) {
    settings.added_directories.push_back(directory);
  }
  file list;
  const bool has_list = !list.open(cat({"/etc/ld-musl-", cpu.name, ".path"}));
  const string defaults = has_list ? read_text(list) : "/lib:/usr/local/lib:/usr/lib";
  for (const string_view directory : split(defaults, ":\n")) {
    settings.default_directories.push_back(directory);
  }
  return settings;
}

#endif

}  // namespace os
CULOAD_END_DETAIL

#endif
