// What steers the system loader, as plain data. Both sides of os.hpp fill it in.
#pragma once

#include "types.hpp"

CULOAD_BEGIN_DETAIL
namespace os {

/// Under `cuload run`, the file that is opened in place of any other of that name.
struct redirection {
  string soname;
  string path;
};

/// What a process starts with.
struct loader_environment {
  string program;            // its path; empty if it is unknown
  string library_path;       // LD_LIBRARY_PATH, or PATH on Windows, as written
  string preload;            // LD_PRELOAD, as written
  string working_directory;  // empty for that of this process
  bool is_secure = false;    // set-uid, set-gid, or with file capabilities
  span<redirection> redirections = {};
};

/// What the loader of this process reports.
struct loader_settings {
  // Built into the loader, and so the same for a fresh process.
  strings default_directories;
  string lib;          // the value of $LIB
  string interpreter;  // the path of ld.so itself
  bool is_musl = false;

  /// What this process has added. For ld.so, the program's RPATH and then LD_LIBRARY_PATH, as it
  /// took them at the start: a later setenv does not change them. On Windows, AddDllDirectory's.
  strings added_directories;
  string program_rpath;  // as written, to tell those two apart
};

/// The subdirectories that ld.so tries on this processor, before each directory itself.
struct hardware_capabilities {
  string platform;       // the value of $PLATFORM
  strings glibc_hwcaps;  // below glibc-hwcaps/, the best first; since glibc 2.33
  /// Up to glibc 2.36, each selection of these names is a subdirectory, such as tls/x86_64.
  strings legacy_names;
  std::uint64_t legacy_cache_bits = 0;  // the same names, as ld.so.cache records them
};

}  // namespace os
CULOAD_END_DETAIL
