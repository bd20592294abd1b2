#pragma once
#ifndef _WIN32

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

#include <atomic>
#include <cstring>

#include "posix_files.hpp"

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

CULOAD_BEGIN_DETAIL
namespace os {

/// Binds every symbol at once: a set that lacks one would load lazily and die at the call.
inline opened_library open_library(const std::string& path, bool global) {
  const int mode = RTLD_NOW | RTLD_NODELETE | (global ? RTLD_GLOBAL : RTLD_LOCAL);
  std::string name = path;
  if (contains(parent(path), "$")) {
    // dlopen would expand a folder named $LIB. The descriptor stays open, as $ORIGIN leads to it.
    const int folder = ::open(std::string(parent(path)).c_str(), O_PATH | O_CLOEXEC);
    const std::string alias = cat({"/proc/self/fd/", folder, "/", file_name(path)});
    if (folder >= 0 && identify(alias)) name = alias;
  }
  if (void* handle = ::dlopen(name.c_str(), mode)) return {handle, {}, false};
  const char* words = ::dlerror();
  const string_view text = words ? words : "dlopen failed";
  return {nullptr, std::string(text),
          contains(text, "failed to map") || contains(text, "annot allocate memory") ||
              contains(text, "cannot map zero-fill")};
}

inline void* find_symbol(void* handle, const char* name) {
  void* address = ::dlsym(handle, name);
  if (!address) ::dlerror();  // leave no stale error for the program's own next dlerror
  return address;
}

inline std::atomic<int> threads_listing{0};
inline std::atomic<int> threads_forking{0};
inline std::atomic<bool> watching_forks{false};

/// Bounded, since a program's own fork handler may call in here.
inline void wait_for_none(const std::atomic<int>& threads) {
  for (int turn = 0; threads.load() != 0 && turn < 2000; ++turn) ::usleep(500);
}

/// dl_iterate_phdr holds a lock that glibc does not reset in a forked child, whose next dlopen
/// would hang. So a fork and a listing wait for each other.
inline void list_modules(int (*visit)(dl_phdr_info*, std::size_t, void*), void* data) {
  if (!watching_forks.exchange(true)) {
    ::pthread_atfork(
        [] {
          ++threads_forking;
          wait_for_none(threads_listing);
        },
        [] { --threads_forking; }, [] { threads_forking = threads_listing = 0; });
  }
  for (int turn = 0; ++threads_listing, threads_forking.load() != 0 && turn < 3; ++turn) {
    --threads_listing;
    wait_for_none(threads_forking);
  }
  ::dl_iterate_phdr(visit, data);
  --threads_listing;
}

/// Copies a name of the loader's. ThreadSanitizer cannot see the loader's lock, and would take
/// strlen here for a race with the dlopen that wrote it.
__attribute__((no_sanitize("thread"))) inline std::string copy_name(const volatile char* name) {
  std::string text;
  for (char c = 0; name && (c = *name) != 0; ++name) text += c;
  return text;
}

/// Reads the SONAME from memory, since the file may have been replaced or deleted.
inline const char* mapped_soname(const dl_phdr_info& info) {
  for (std::size_t i = 0; i < info.dlpi_phnum; ++i) {
    if (info.dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    std::uintptr_t table = 0;
    std::uintptr_t offset = 0;
    const auto* entry =
        reinterpret_cast<const ElfW(Dyn)*>(info.dlpi_addr + info.dlpi_phdr[i].p_vaddr);
    for (; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
      if (entry->d_tag == DT_SONAME) offset = entry->d_un.d_val;
    }
    if (table == 0 || offset == 0) break;
    if (table < info.dlpi_addr) table += info.dlpi_addr;  // glibc relocates it, musl does not
    return reinterpret_cast<const char*>(table + offset);
  }
  return "";
}

/// In load order. RTLD_NOLOAD is no substitute: on a miss it opens files, and hangs on a pipe.
inline std::vector<mapped_module> mapped_modules() {
  std::vector<mapped_module> found;
  list_modules(
      [](dl_phdr_info* info, std::size_t, void* list) {
        if (std::string path = copy_name(info->dlpi_name); !path.empty()) {
          static_cast<std::vector<mapped_module>*>(list)->push_back(
              {std::move(path), copy_name(mapped_soname(*info))});
        }
        return 0;
      },
      &found);
  return found;
}

inline std::string executable_path() {
  char path[PATH_MAX];
  const ssize_t length = ::readlink("/proc/self/exe", path, sizeof path);
  if (length > 0) return {path, static_cast<std::size_t>(length)};
  const auto* started_as = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  return started_as && ::getauxval(AT_SECURE) == 0 ? real_path(started_as) : "";
}

/// The file that `address` lies in; empty if there is none.
inline std::string module_path(const void* address) {
  struct query {
    std::uintptr_t address;
    const char* name;
  } sought = {reinterpret_cast<std::uintptr_t>(address), nullptr};
  list_modules(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& asked = *static_cast<query*>(data);
        for (std::size_t i = 0; i < info->dlpi_phnum; ++i) {
          const auto& segment = info->dlpi_phdr[i];
          const std::uintptr_t offset = asked.address - info->dlpi_addr - segment.p_vaddr;
          if (segment.p_type == PT_LOAD && offset < segment.p_memsz) asked.name = info->dlpi_name;
        }
        return asked.name ? 1 : 0;
      },
      &sought);
  if (!sought.name) return {};
  const std::string path = copy_name(sought.name);
  return path.empty() ? executable_path() : absolute(path);
}

/// What the kernel has mapped for the module of that name. The name itself may be relative to a
/// folder that the process has left, or lead to a newer file by now.
inline mapped_file file_of_module(const std::string& name) {
  struct query {
    const std::string& name;
    std::uintptr_t start, end;
  } sought = {name, 0, 0};
  list_modules(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& asked = *static_cast<query*>(data);
        if (copy_name(info->dlpi_name) != asked.name) return 0;
        for (std::size_t i = info->dlpi_phnum; i-- > 0;) {
          const auto& segment = info->dlpi_phdr[i];
          if (segment.p_type != PT_LOAD) continue;
          asked.start = info->dlpi_addr + segment.p_vaddr;
          asked.end = asked.start + segment.p_filesz;
        }
        return 1;
      },
      &sought);
  const std::uintptr_t page = ::getauxval(AT_PAGESZ);
  const auto bound = [&](std::uintptr_t address) {
    const std::string text = hex(address / page * page, 16);
    return text.substr((std::min)(text.find_first_not_of('0'), text.size()));
  };
  const std::string link =
      cat({"/proc/self/map_files/", bound(sought.start), "-", bound(sought.end + page - 1)});
  char path[PATH_MAX];
  const ssize_t length = ::readlink(link.c_str(), path, sizeof path);
  const string_view text(path, length > 0 ? static_cast<std::size_t>(length) : 0);
  const bool deleted = ends_with(text, " (deleted)");
  return {std::string(text.substr(0, text.size() - (deleted ? 10 : 0))), deleted};
}

/// Unknown on musl.
inline version glibc_version() {
#ifdef __GLIBC__
  return leading_version(::gnu_get_libc_version());
#else
  return {};
#endif
}

/// Where the system loader looks for a bare name, besides run paths and ld.so.cache. These are the
/// folders that it took when the process started: a later setenv does not change them.
inline strings loader_directories() {
  strings folders;
#ifdef __GLIBC__
  void* program = ::dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo sizes = {};
  if (program && ::dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) == 0) {
    std::vector<std::uintptr_t> buffer(sizes.dls_size / sizeof(std::uintptr_t) + 4);
    std::memcpy(buffer.data(), &sizes, sizeof sizes);
    auto* info = reinterpret_cast<Dl_serinfo*>(buffer.data());
    const Dl_serpath* paths = info->dls_serpath;
    if (::dlinfo(program, RTLD_DI_SERINFO, info) == 0) {
      for (unsigned i = 0; i < info->dls_cnt; ++i) folders.emplace_back(paths[i].dls_name);
    }
  }
  if (program) ::dlclose(program);
#else
  const char* variable = ::getauxval(AT_SECURE) == 0 ? std::getenv("LD_LIBRARY_PATH") : nullptr;
  const std::string all =
      cat({variable ? variable : "", ":", read_text(cat({"/etc/ld-musl-", cpu.name, ".path"})),
           ":/lib:/usr/local/lib:/usr/lib"});
  for (const string_view folder : split(all, ":\n")) folders.emplace_back(folder);
#endif
  return folders;
}

/// Windows keeps the driver in a folder that it has to be asked for.
inline std::string system_directory() { return {}; }

}  // namespace os
CULOAD_END_DETAIL

#endif
