// A question to the system loader, and its answer.
#pragma once

#include <cuload/detail/files/snapshot.hpp>

CULOAD_BEGIN_DETAIL

/// Why the loader takes a file.
enum class loader_rule {
  none,            // it finds none
  root,            // the program, or the library whose path was given to the loader
  interpreter,     // ld.so itself
  already_loaded,  // by its SONAME, by a name that it was loaded under, or by its inode
  path,            // the name has a separator
  redirection,     // by cuload run
  rpath,
  library_path,  // LD_LIBRARY_PATH, or PATH on Windows
  runpath,
  ld_cache,
  default_directory,  // on Windows: System32, System, or the Windows directory
  // Windows alone.
  dll_directory,  // that of the DLL whose path was given to the loader
  program_directory,
  added_directory,  // by AddDllDirectory
  working_directory,
};

struct loader_answer {
  loader_rule rule = loader_rule::none;
  /// It may have an error: the loader stops at such a file, and fails. Null if there is none, and
  /// where `module` is set.
  library_file* file = nullptr;
  /// Whose RPATH or RUNPATH led to it. Null for the RPATH of the running program.
  const library_file* rpath_owner = nullptr;
  /// Set if it is one of the process's modules. snapshot::file_of reads its file.
  const process_module* module = nullptr;

  [[nodiscard]] bool is_found() const { return rule != loader_rule::none; }
};

/// Windows has a search order for each, and ld.so refuses more files at run time.
enum class load_time {
  run_time,  // dlopen, or os::open_library's LoadLibraryExW
  start,     // of the program
  unknown,   // it searches as at run time, and refuses only what it would always refuse
};

enum class need_kind {
  needed,   // DT_NEEDED, DT_FILTER, DT_AUXILIARY, or an import
  preload,  // LD_PRELOAD or /etc/ld.so.preload; the importer is the program
};

/// A file that a load maps.
struct link_entry {
  library_file* file;
  loader_rule rule = loader_rule::root;
  const library_file* rpath_owner = nullptr;
  const link_entry* importer = nullptr;  // the first that asked for it
  string name = {};                      // by which that one asked
  need_kind kind = need_kind::needed;
};

/// One file's request to the system loader.
struct loader_request {
  const string& name;
  const library_file& importer;
  const link_entry* led_by = nullptr;  // the importer's own importer
  load_time time = load_time::run_time;
  need_kind kind = need_kind::needed;
  bool skips_working_directory = false;  // which ld.so takes an empty entry for
};

/// One step of a search. That of ld.so.cache has no directories. Those of an ELF file's RPATH are
/// left out too, until `directories_in` expands them.
struct search_list {
  loader_rule rule;
  span<string> directories = {};
  const library_file* rpath_owner = nullptr;
};

/// A name with a separator is a path, and is not searched for.
inline bool names_a_path(string_view name) { return os::first_separator(name) != npos; }

/// `path` as the process would take it, from its own working directory.
inline string absolute_in_process(snapshot& system, string_view path) {
  const optional<os::loader_environment>& fresh = system.process.environment;
  if (os::is_absolute(path) || !fresh || fresh->working_directory.empty()) {
    return system.directories.absolute(path);
  }
  return os::absolute(os::join(fresh->working_directory, path));
}

/// The process's program; empty if it is unknown.
inline string program_of(const snapshot& system) {
  if (system.process.environment) return system.process.environment->program;
  return os::executable_path();
}

CULOAD_END_DETAIL
