// What Windows' loader would do, without running it. linker.hpp describes the interface.
#pragma once

#include "lookup.hpp"
#include "runtimes.hpp"

CULOAD_BEGIN_DETAIL

struct windows_linker {
  /// In the order that os::open_library asks for: the importer's directory, the program's, those
  /// given to AddDllDirectory, and System32.
  static library_file* find(snapshot& system, const loader_request& request) {
    if (names_a_path(request)) return find_by_path(system, request);
    const strings own = {request.importer.directory()};
    if (library_file* file = find_in_directories(system, own, request.name)) return file;
    return find_in_directories(system, system.loader_directories(), request.name);
  }

  /// On Arm, Windows' own DLLs serve both processors, though their headers name only one.
  static bool supplies_unseen(const std::string& name) {
    return os::identify(os::join(os::system_directory(), name)).has_value();
  }

  static bool is_part_of_system(const library_file& file) {
    return os::same_name(os::parent(file.path), os::system_directory());
  }

  /// Every import names its DLL.
  static bool binds_to(const image& /*importer*/, const std::string& /*name*/) { return true; }

  /// Windows' own DLLs forward and redirect their functions. Its C++ runtime is often too old.
  static bool must_export_imports(const std::string& name, const library_file& provider) {
    return is_visual_cpp_runtime(name) || !is_part_of_system(provider);
  }

  static std::string missing_unbound_import(snapshot& /*system*/, const library_file& /*importer*/,
                                            const std::string& /*name*/,
                                            const library_file& /*provider*/) {
    return {};
  }
};

CULOAD_END_DETAIL
