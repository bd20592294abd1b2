// What ld.so would do, without running it. system_loader.hpp describes the interface.
#pragma once

#include <cuload/detail/catalog/functions.hpp>

#include "elf_directories.hpp"

CULOAD_BEGIN_DETAIL

class elf_loader {
 public:
  /// Valid until the next call. A long chain of importers would fill the arena with such lists.
  static span<search_list> search_order(snapshot& system, const loader_request& request) {
    if (!system.loader.search_order) system.loader.search_order = make<vector<search_list>>();
    vector<search_list>& lists = *system.loader.search_order;
    lists.clear();
    (system.loader_settings().is_musl ? add_musl_lists : add_glibc_lists)(system, request, lists);
    return lists;
  }

  static loader_answer search(snapshot& system, const loader_request& request) {
    if (library_file* file = redirected(system, request.name)) {
      return {loader_rule::redirection, file};
    }
    if (names_a_path(request.name)) return open_by_path(system, request);
    for (const search_list& list : search_order(system, request)) {
      if (library_file* file = find_by_rule(system, request, list)) {
        return {list.rule, file, list.rpath_owner};
      }
    }
    return {};
  }

  static library_file* find(snapshot& system, const loader_request& request) {
    return search(system, request).file;
  }

  static strings loader_path_directories(snapshot& system, string_view value) {
    const string program = has_tokens(value) ? os::real_path(program_of(system)) : "";
    strings entries = search_path_entries(value, os::loader_path_separators);
    entries.remove_if([](const string& entry) { return entry.empty(); });
    return expand_entries(system, entries, {program, true});
  }

  /// Secure mode allows no token in a DT_NEEDED entry.
  static string expand_name(snapshot& system, const string& written, const library_file& importer) {
    if (!has_tokens(written)) return written;
    if (is_secure(system)) return {};
    return expand_for(system, written, as_token_owner(importer));
  }

  static strings names_of(const link_entry& entry) {
    return {entry.name, entry.file->contents->headers.soname};
  }

  static const process_module* find_module(snapshot& system, const string& name) {
    if (const process_module* module = system.loaded_module(name)) return module;
    // ld.so also knows a module by each name that it was asked for. It does not list those, but
    // the preloads, and the needs and filtees of what it has loaded, are among them.
    bool may_be_preload = true;  // those come before the C library
    for (const process_module& module : system.process.mapped) {
      if (starts_with(module.soname, "libc.so")) may_be_preload = false;
      if (module.path == name) return &module;
      if (os::file_name(module.path) != name) continue;
      if (may_be_preload && contains(preloads(system), name)) return &module;
      if (is_needed_by_a_module(system, name)) return &module;
    }
    return nullptr;
  }

  static maybe_problem check_mappable(const library_file& file, load_time time) {
    const image& headers = file.contents->headers;
    if (headers.is_program) return problem_with(file, problem_kind::executable);
    if (headers.segment_displacements % os::page_size() != 0) {
      return problem_with(file, problem_kind::segments_not_page_aligned)
          .with_expected(os::page_size());
    }
    if (headers.refuses_dlopen && time == load_time::run_time) {
      return problem_with(file, problem_kind::refuses_dlopen);
    }
    return {};
  }

  /// Those of LD_PRELOAD, where secure mode ignores paths, and then those of /etc/ld.so.preload.
  static strings preloads(snapshot& system) {
    const optional<os::loader_environment>& fresh = system.process.environment;
    const string list = fresh ? fresh->preload : os::inherited_environment().preload;
    strings names;
    for (const string_view name : split(list, " :")) {
      if (!is_secure(system) || !names_a_path(name)) names.push_back(name);
    }
    if (system.loader_settings().is_musl) return names;
    for (const string_view line : split(system.directories.text("/etc/ld.so.preload"), "\n")) {
      for (const string_view name : split(text_before(line, '#'), " :\t")) names.push_back(name);
    }
    return names;
  }

  static bool is_default_directory(string_view path) {
    return starts_with(path, "/lib") || starts_with(path, "/usr/lib");
  }

  /// musl is one file, which answers to the name of each part of a C library.
  static bool is_virtual(const string& name) {
    return !os::glibc_version().known() && elf_naming::is_built_in(name);
  }

  static bool supplies_unseen(const string& /*name*/) { return false; }
  static bool is_part_of_system(const library_file& /*file*/) { return false; }

  /// Only a symbol version ties an import to one library.
  static bool binds_to(const image& importer, const string& soname) {
    return any_of(importer.version_needs,
                  [&](const version_need& need) { return need.library == soname; });
  }

  /// Any library may supply a symbol, so the versions are all that can be checked.
  static bool must_export_imports(const string& /*name*/, const library_file& /*provider*/) {
    return false;
  }

  /// NCCL and the driver have no symbol versions, so only its name ties an import to them.
  static string missing_unbound_import(snapshot& system, const library_file& importer,
                                       const string& soname, const library_file& provider) {
    for (const string& symbol : system.files.imports(*importer.contents, "")) {
      if (catalog::library_of_function(symbol.c_str()) != provider.name.name) continue;
      if (system.files.has_export(*provider.contents, symbol)) continue;
      if (!another_may_export(system, importer, soname, symbol)) return symbol;
    }
    return {};
  }

 private:
  /// As cli/audit/module.cpp decides: by the file's name, with or without more numbers after the
  /// SONAME.
  static library_file* redirected(snapshot& system, string_view name) {
    if (!system.process.environment) return nullptr;
    const string_view file_name = os::file_name(name);
    for (const os::redirection& row : system.process.environment->redirections) {
      const bool matches = file_name == row.soname || starts_with(file_name, row.soname + '.');
      if (matches) return &system.files.open(row.path);
    }
    return nullptr;
  }

  static loader_answer open_by_path(snapshot& system, const loader_request& request) {
    string path = request.name;
    if (has_tokens(path)) path = expand_for(system, request.name, as_token_owner(request.importer));
    if (path.empty()) return {};
    library_file& file = system.files.open(absolute_in_process(system, path));
    if (is_passed_over(file)) return {};
    return {loader_rule::path, &file};
  }

  static library_file* find_by_rule(snapshot& system, const loader_request& request,
                                    const search_list& list) {
    if (list.rule == loader_rule::ld_cache) return find_in_cache(system, request);
    if (list.rule == loader_rule::default_directory) {
      return find_in_list(system, request, {list.rule, distinct_default_directories(system)});
    }
    return find_in_list(system, request, list);
  }

  static bool is_needed_by_a_module(snapshot& system, const string& name) {
    const auto needs_it = [&](const library_file& file) {
      if (!file.contents) return false;
      for (const filtee& named : file.contents->headers.filtees) {
        if (named.name == name) return true;
      }
      return contains(file.contents->headers.needed, name);
    };
    for (const process_module& module : system.process.mapped) {
      if (needs_it(system.file_of(module))) return true;
    }
    return needs_it(system.files.open(program_of(system)));
  }

  /// Whether the library that `importer` gets for `soname` exports `symbol`, or cannot be ruled
  /// out.
  static bool may_export(snapshot& system, const library_file& importer, const string& soname,
                         const string& symbol) {
    const process_module* loaded = system.loaded_module(soname);
    const library_file* file = loaded ? &system.file_of(*loaded) : find(system, {soname, importer});
    if (!file) {
      // A catalogued library exports only its own functions. A part may export its head's.
      const library_name library = catalog::identify(soname);
      return !library.listed() || library.entry->is_pattern;
    }
    return !file->contents || file->error || system.files.has_export(*file->contents, symbol);
  }

  /// Another library may use a name like NVIDIA's too.
  static bool another_may_export(snapshot& system, const library_file& importer,
                                 const string& soname, const string& symbol) {
    for (const string& other : importer.contents->headers.needed) {
      if (other == soname || naming::is_built_in(other)) continue;
      if (may_export(system, importer, other, symbol)) return true;
    }
    return false;
  }
};

CULOAD_END_DETAIL
