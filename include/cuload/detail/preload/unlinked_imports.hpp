// NVIDIA's functions that a file calls without linking their library. TransformerEngine does so
// with NVRTC, and counts on its Python code to load that with RTLD_GLOBAL first.
#pragma once

#include <cuload/detail/catalog/functions.hpp>
#include <cuload/detail/resolve/dependencies.hpp>
#include <cuload/detail/resolve/goal.hpp>

CULOAD_BEGIN_DETAIL

/// Most of NVIDIA's functions are named in camel case. Other code has names such as cuda_init.
inline bool is_in_camel_case(string_view symbol) {
  return any_of(text_before(trim(symbol, "_"), '_'), is_upper_case);
}

inline bool has_copy_that_exports(search_context& search, const catalog::entry& library,
                                  string_view symbol) {
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    for (const candidate& copy : candidates_in(search, *where, catalog::named(library))) {
      if (!copy.file->error && search.files.has_export(*copy.file->contents, symbol)) return true;
    }
  }
  return false;
}

/// Whether a library beside `importer` has it. The framework may load that one globally later.
inline bool has_neighbour_that_exports(search_context& search, const library_file& importer,
                                       string_view symbol) {
  const string directory = importer.directory();
  return any_of(search.directories.list(directory), [&](string_view name) {
    if (!contains(name, ".so")) return false;  // a DLL has no such imports
    const library_file& file = search.files.open(os::join(directory, name));
    return !file.error && search.files.has_export(*file.contents, symbol);
  });
}

/// The library that has to supply `symbol`, whose prefix is `head`'s. Null if it may be anyone's.
inline const catalog::entry* owner_of(search_context& search, const library_file& importer,
                                      const catalog::entry& head, string_view symbol) {
  const bool looks_like_its_own = is_in_camel_case(symbol);
  if (!looks_like_its_own && head.never_hinted) return nullptr;
  for (const string_view name : split(cat({head.name, " ", head.functions_also_in}), " ")) {
    const catalog::entry* library = catalog::find(name);
    if (has_copy_that_exports(search, *library, symbol)) return library;
  }
  // The library is absent or too old, or else the name only looks like NVIDIA's.
  const bool is_lacking =
      looks_like_its_own && !has_neighbour_that_exports(search, importer, symbol);
  return is_lacking ? &head : nullptr;
}

/// Whether the file will get `symbol` from the process, or from a library that it leads to.
inline bool is_supplied(search_context& search, const dependency_tree& needs,
                        const string& symbol) {
  if (!search.process.environment && os::is_global_symbol(symbol.c_str())) return true;
  vector<library_file*> scope = needs.files;
  for (std::size_t index = 0; index < scope.size(); ++index) {
    file_contents* contents = scope[index]->contents;
    if (!contents) continue;
    if (search.files.has_export(*contents, symbol)) return true;
    // The tree leaves out what is loaded already.
    for (const library_name& needed : contents->needed) {
      const process_module* loaded = search.loaded_module(needed.soname);
      library_file* file = loaded ? &search.file_of(*loaded) : nullptr;
      if (file && !has_item(scope, file)) scope.push_back(file);
    }
  }
  return false;
}

inline bool links(const library_file& importer, string_view library) {
  return any_of(importer.contents->needed,
                [&](const library_name& needed) { return needed.name == library; });
}

inline void add_unlinked_imports(search_context& search, const dependency_tree& needs,
                                 library_file& importer, goal& wanted) {
  strings added;
  for (const string& symbol : search.files.imports(*importer.contents, "")) {
    const string_view head = catalog::library_of_function(symbol.c_str());
    if (head.empty() || links(importer, head) || contains(added, head)) continue;
    if (is_supplied(search, needs, symbol)) continue;
    const catalog::entry* owner = owner_of(search, importer, *catalog::find(head), symbol);
    if (!owner || contains(added, owner->name) || links(importer, owner->name)) continue;
    added.push_back(owner->name);
    // As for a linked one, whether there is a driver is for the framework to find out.
    demand unlinked = demand::of(catalog::named(*owner),
                                 owner->is_driver ? necessity::wanted : necessity::required);
    unlinked.importer = &importer;
    wanted.demands.push_back(unlinked);
    add_once(wanted.global_libraries, owner->name);
  }
}

CULOAD_END_DETAIL
