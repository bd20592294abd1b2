// What Windows' loader would do, without running it. system_loader.hpp describes the interface.
#pragma once

#include "lookup.hpp"
#include "runtimes.hpp"

CULOAD_BEGIN_DETAIL

class windows_loader {
 public:
  static vector<search_list> search_order(snapshot& system, const loader_request& request) {
    if (request.time == load_time::start) return standard_search_order(system);
    return safe_search_order(system, request);
  }

  static loader_answer search(snapshot& system, const loader_request& request) {
    const string name = expand_name(system, request.name, request.importer);
    if (os::is_absolute(name)) {
      library_file& file = system.files.open(os::absolute(name));
      if (is_passed_over(file)) return {};
      return {loader_rule::path, &file};
    }
    // A relative path is searched for like a bare name.
    for (const search_list& list : search_order(system, request)) {
      for (const string& directory : list.directories) {
        library_file& file =
            system.files.open(absolute_in_process(system, os::join(directory, name)));
        if (!is_passed_over(file)) return {list.rule, &file};
      }
    }
    return {};
  }

  static library_file* find(snapshot& system, const loader_request& request) {
    return search(system, request).file;
  }

  /// A relative entry would be taken from the current directory, where anyone may have left a DLL.
  static strings loader_path_directories(snapshot& /*system*/, string_view value) {
    strings directories;
    for (const string_view entry : split(value, os::loader_path_separators)) {
      if (os::is_absolute(trim(entry, " \""))) directories.push_back(entry);
    }
    return directories;
  }

  /// A name with no extension gets ".dll".
  static string expand_name(snapshot& /*system*/, const string& written,
                            const library_file& /*importer*/) {
    if (contains(os::file_name(written), ".")) return written;
    return written + ".dll";
  }

  static strings names_of(const link_entry& entry) { return {os::file_name(entry.file->path)}; }

  static const process_module* find_module(snapshot& system, const string& name) {
    return system.loaded_module(name);
  }

  /// Even a program can be loaded for its exports.
  static maybe_problem check_mappable(const library_file& /*file*/, load_time /*time*/) {
    return {};
  }

  static strings preloads(snapshot& /*system*/) { return {}; }

  /// API sets.
  static bool is_virtual(const string& name) { return dll_naming::is_built_in(name); }

  /// On Arm, Windows' own DLLs serve both processors, though their headers name only one.
  static bool supplies_unseen(const string& name) {
    return os::identify(os::join(os::system_directory(), name)).has_value();
  }

  static bool is_part_of_system(const library_file& file) {
    return os::same_name(os::parent(file.path), os::system_directory());
  }

  /// Every import names its DLL.
  static bool binds_to(const image& /*importer*/, const string& /*name*/) { return true; }

  /// Windows' own DLLs forward and redirect their functions. Its C++ runtime is often too old.
  static bool must_export_imports(const string& name, const library_file& provider) {
    return is_visual_cpp_runtime(name) || !is_part_of_system(provider);
  }

  static string missing_unbound_import(snapshot& /*system*/, const library_file& /*importer*/,
                                       const string& /*name*/, const library_file& /*provider*/) {
    return {};
  }

 private:
  /// The loader goes on past a DLL for another processor. It stops at one that is no DLL.
  static bool is_passed_over(const library_file& file) {
    if (!file.error || file.error->kind == problem_kind::other_system) return false;
    const reason why = reason_of(*file.error);
    return why == reason::wrong_machine || why == reason::unreadable;
  }

  static search_list program_directory(const snapshot& system) {
    const string program = program_of(system);
    if (program.empty()) return {loader_rule::program_directory};
    return {loader_rule::program_directory, strings{os::parent(program)}};
  }

  /// The order that os::open_library asks for. The directory of the DLL that it was given serves
  /// every import, however deep; that of any other importer does not count.
  static vector<search_list> safe_search_order(snapshot& system, const loader_request& request) {
    const library_file* root = &request.importer;
    for (const link_entry* entry = request.led_by; entry; entry = entry->importer)
      root = entry->file;
    const os::loader_settings& settings = system.loader_settings();
    search_list added = {loader_rule::added_directory};
    if (!system.process.environment) added.directories = settings.added_directories;
    return {{loader_rule::dll_directory, strings{root->directory()}},
            program_directory(system),
            added,
            {loader_rule::default_directory, strings{settings.default_directories.front()}}};
  }

  /// The order for a program's own imports, with SafeDllSearchMode on, as it is by default.
  static vector<search_list> standard_search_order(snapshot& system) {
    const os::loader_environment environment =
        system.process.environment.value_or(os::inherited_environment());
    strings path;
    for (const string_view entry : split(environment.library_path, os::loader_path_separators)) {
      path.push_back(entry);
    }
    return {program_directory(system),
            {loader_rule::default_directory, system.loader_settings().default_directories},
            {loader_rule::working_directory, strings{"."}},
            {loader_rule::library_path, path}};
  }
};

CULOAD_END_DETAIL
