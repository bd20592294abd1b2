// What ld.so would do, without running it. linker.hpp describes the interface.
#pragma once

#include <cuload/detail/catalog/functions.hpp>
#include <cuload/detail/formats/ld_cache.hpp>

#include "lookup.hpp"
#include "rpath.hpp"

CULOAD_BEGIN_DETAIL

class elf_linker {
 public:
  /// In the order of ld.so(8): RPATH, LD_LIBRARY_PATH, RUNPATH, ld.so.cache, the defaults.
  static library_file* find(snapshot& system, const loader_request& request) {
    if (names_a_path(request)) return find_by_path(system, request);
    const image& headers = request.importer.contents->headers;
    const bool has_runpath = !headers.rpath.empty() && !headers.rpath_is_inherited;
    const strings own = rpath_directories(headers, request.importer.path);
    // The loader's own list has LD_LIBRARY_PATH first, and ends with its default directories.
    const strings& listed = system.loader_directories();
    const auto first_default = std::find_if(listed.begin(), listed.end(), is_default_directory);

    strings before_cache;
    if (!has_runpath) {
      append(before_cache, own);
      append(before_cache, request.inherited_rpath);
    }
    before_cache.insert(before_cache.end(), listed.begin(), first_default);
    if (has_runpath) append(before_cache, own);

    if (library_file* file = find_in_directories(system, before_cache, request.name)) return file;
    if (library_file* file = find_in_cache(system, request.name)) return file;
    return find_in_directories(system, strings(first_default, listed.end()), request.name);
  }

  static bool is_default_directory(string_view path) {
    return starts_with(path, "/lib") || starts_with(path, "/usr/lib");
  }

  static bool supplies_unseen(const std::string& /*name*/) { return false; }
  static bool is_part_of_system(const library_file& /*file*/) { return false; }

  /// Only a symbol version ties an import to one library.
  static bool binds_to(const image& importer, const std::string& soname) {
    return std::any_of(importer.version_needs.begin(), importer.version_needs.end(),
                       [&](const version_need& need) { return need.library == soname; });
  }

  /// Any library may supply a symbol, so the versions are all that can be checked.
  static bool must_export_imports(const std::string& /*name*/, const library_file& /*provider*/) {
    return false;
  }

  /// NCCL and the driver have no symbol versions, so only its name ties an import to them.
  static std::string missing_unbound_import(snapshot& system, const library_file& importer,
                                            const std::string& soname,
                                            const library_file& provider) {
    for (const std::string& symbol : system.files.imports(*importer.contents, "")) {
      if (catalog::library_of_function(symbol) != provider.name.name) continue;
      if (system.files.has_export(*provider.contents, symbol)) continue;
      if (!another_may_export(system, importer, soname, symbol)) return symbol;
    }
    return {};
  }

 private:
  static void append(strings& list, const strings& more) {
    list.insert(list.end(), more.begin(), more.end());
  }

  static library_file* find_in_cache(snapshot& system, const std::string& soname) {
    for (const cached_library& row :
         find_in_ld_cache(system.ld_cache(), soname, os::cpu.ld_cache)) {
      if (row.soname != soname) continue;
      if (library_file* file = unless_skipped(system, std::string(row.path))) return file;
    }
    return nullptr;
  }

  /// Whether the library that `importer` gets for `soname` exports `symbol`, or cannot be ruled
  /// out.
  static bool may_export(snapshot& system, const library_file& importer, const std::string& soname,
                         const std::string& symbol) {
    const mapped_module* loaded = system.loaded_module(soname);
    const library_file* file =
        loaded ? &system.file_of(*loaded) : find(system, {soname, importer, {}});
    if (!file) {
      // A catalogued library exports only its own functions. A part may export its head's.
      const library_name library = catalog::identify(soname);
      return !library.listed() || library.entry->is_pattern;
    }
    return !file->contents || file->error || system.files.has_export(*file->contents, symbol);
  }

  /// Another library may use a name like NVIDIA's too.
  static bool another_may_export(snapshot& system, const library_file& importer,
                                 const std::string& soname, const std::string& symbol) {
    for (const std::string& other : importer.contents->headers.needed) {
      if (other == soname || naming::is_built_in(other)) continue;
      if (may_export(system, importer, other, symbol)) return true;
    }
    return false;
  }
};

CULOAD_END_DETAIL
