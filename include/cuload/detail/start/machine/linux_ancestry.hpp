// Whether this process is a fork of another, and what it inherited.
#pragma once
#ifndef _WIN32

#include <cuload/detail/os/posix/process.hpp>

#include "types.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// An emulator makes up the files in /proc/self, but leaves those of the main thread alone.
inline string read_own_file(string_view name) {
  string text = read_text(cat({"/proc/self/task/", process_id(), "/", name}));
  if (text.empty()) text = read_text(cat({"/proc/self/", name}));
  return text;
}

/// The kernel's flags for the main thread; 0 where it shows none, as gVisor does.
inline std::uint64_t process_flags() {
  const string status = read_own_file("stat");
  // pid (name) state ppid pgrp session tty tpgid flags. The name may contain anything.
  constexpr std::size_t flags_field = 6;
  const auto fields = split(string_view(status).substr(status.rfind(')') + 1), " ");
  return fields.size() > flags_field ? leading_number(fields[flags_field]) : 0;
}

/// Searches a file of /proc that may be long. Empty if nothing of it can be read.
inline optional<bool> file_contains(const string& path, string_view text) {
  file source;
  if (source.open(path)) return std::nullopt;
  std::string window;
  std::uint64_t offset = 0;
  char chunk[4096];
  while (const std::size_t count = source.read(offset, chunk, sizeof chunk)) {
    offset += count;
    window.append(chunk, count);
    if (contains(window, text)) return true;
    window.erase(0, window.size() - (std::min)(window.size(), text.size()));
  }
  if (offset == 0) return std::nullopt;
  return false;
}

/// Whether this process was forked, with no exec since, from one that had mapped a library whose
/// file name starts with `name`. It is for a library that this process has mapped.
inline inheritance library_inheritance(string_view name) {
  constexpr std::uint64_t pf_forknoexec = 0x40;
  const std::uint64_t flags = process_flags();
  const bool is_fork = (flags & pf_forknoexec) != 0;
  if (flags != 0 && !is_fork) return inheritance::not_inherited;

  const string parent = cat({"/proc/", libc::getppid()});
  const optional<bool> parent_has_it = file_contains(parent + "/maps", cat({"/", name}));
  if (!parent_has_it) return inheritance::unknown;
  if (is_fork && *parent_has_it) return inheritance::inherited;

  // Otherwise another program tells nothing: it may have adopted this process, or started it anew.
  const string command = read_own_file("cmdline");
  if (command.empty() || command != read_text(parent + "/cmdline")) return inheritance::unknown;
  return *parent_has_it ? inheritance::inherited : inheritance::not_inherited;
}

}  // namespace os
CULOAD_END_DETAIL

#endif
