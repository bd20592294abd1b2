// The system loader, on POSIX: opening a library.
#pragma once
#ifndef _WIN32

#include "mapping.hpp"
#include "process.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// A name for a file that dlopen takes literally: it would expand a directory named $LIB.
struct literal_name {
  string text;
  int directory = -1;  // the descriptor that the name leads through, if it needs one
};

inline literal_name make_literal(const string& path) {
  const string directory(parent(path));
  if (!contains(directory, "$")) return {path};
  const int descriptor = open_descriptor(directory, libc::o_path | libc::o_cloexec);
  if (descriptor < 0) return {path};
  const string alias = cat({"/proc/self/fd/", descriptor, "/", file_name(path)});
  if (identify(alias)) return {alias, descriptor};
  close_descriptor(descriptor);
  return {path};
}

/// Binds every symbol at once: a set that lacks one would load lazily and die at the call.
inline open_result open_library(const string& path, bool global) {
  const int mode =
      libc::rtld_now | libc::rtld_nodelete | (global ? libc::rtld_global : libc::rtld_local);
  const literal_name name = make_literal(path);
  open_result result;
  errno = 0;
  result.handle = libc::dlopen(name.text.c_str(), mode);
  // On success the descriptor stays open, since the library's $ORIGIN leads through it.
  if (result.handle) return result;

  // errno shows a failed malloc. glibc's loader keeps the errno of a failed mmap to itself.
  const bool allocation_failed = errno == ENOMEM;
  if (const char* text = libc::dlerror()) result.system_text = text;
  if (name.directory >= 0) close_descriptor(name.directory);
  result.mapping_failed =
      allocation_failed || find_mapping_obstacle(path).kind != mapping_obstacle::none;
  return result;
}

inline void* find_symbol(void* handle, const char* name) {
  void* address = libc::dlsym(handle, name);
  if (!address) libc::dlerror();  // leave no stale error for the program's own next dlerror
  return address;
}

/// Whether a library that is loaded now would get it from the process.
inline bool is_global_symbol(const char* name) {
  void* process = libc::dlopen(nullptr, libc::rtld_now);
  return process && find_symbol(process, name) != nullptr;
}

inline bool has_address_sanitizer() {
  return find_symbol(libc::rtld_default, "__asan_init") != nullptr;
}

#ifdef __GLIBC__

/// Unknown on musl.
inline version glibc_version() { return leading_version(libc::glibc_release()); }

#else

inline version glibc_version() { return {}; }

#endif

/// Only Windows has one: it keeps the driver in a directory that it has to be asked for.
inline string system_directory() { return {}; }

}  // namespace os
CULOAD_END_DETAIL

#endif
