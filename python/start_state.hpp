// Undoes what Python has done to its own process, so that the program which `cuload run` starts in
// its place gets what the command was given.
#pragma once

#include <csignal>
#include <cstdlib>
#include <string>

#ifndef _WIN32
#include <unistd.h>

#include <cuload/detail/base/text.hpp>
#include <filesystem>
#include <fstream>
#endif

namespace binding {

#ifndef _WIN32

/// In the C locale Python sets LC_CTYPE. The kernel keeps the environment that it started with.
inline void restore_locale_variable() {
  constexpr std::string_view assignment = "LC_CTYPE=";
  std::ifstream original("/proc/self/environ");
  if (!original) return;
  unsetenv("LC_CTYPE");
  for (std::string entry; std::getline(original, entry, '\0');) {
    if (entry.rfind(assignment, 0) == 0) setenv("LC_CTYPE", &entry[assignment.size()], 0);
  }
}

/// Python ignores SIGPIPE, and keeps no record of whether it was ignored before. A shell and
/// systemd pass their own setting on. Other parents that ignore it, such as Python and Rust, reset
/// it.
inline bool was_started_ignoring(int signal) {
  const std::string parent = "/proc/" + std::to_string(getppid());
  std::error_code error;
  std::string name = std::filesystem::read_symlink(parent + "/exe", error).filename().string();
  if (error) std::getline(std::ifstream(parent + "/comm"), name);
  if (!cuload::detail::has_word("sh dash bash zsh ksh busybox systemd", name)) return false;
  std::ifstream status(parent + "/status");
  for (std::string field; status >> field;) {
    unsigned long long ignored = 0;
    if (field == "SigIgn:" && status >> std::hex >> ignored)
      return (ignored >> (signal - 1) & 1U) != 0;
  }
  return false;
}

#endif

inline void restore_start_state() {
  // Python's handler would not run until the command has ended.
  if (std::signal(SIGINT, SIG_DFL) == SIG_IGN) static_cast<void>(std::signal(SIGINT, SIG_IGN));
#ifndef _WIN32
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (!was_started_ignoring(signal)) static_cast<void>(std::signal(signal, SIG_DFL));
  }
  restore_locale_variable();
#endif
}

}  // namespace binding
