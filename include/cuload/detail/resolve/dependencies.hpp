// Follows a file's DT_NEEDED entries, and splits them into the libraries that cuload plans and
// those that the system loader finds by itself.
#pragma once

#include <cuload/detail/linker/link_checks.hpp>
#include <cuload/detail/search/unlisted.hpp>

#include "family.hpp"

CULOAD_BEGIN_DETAIL

/// The file at which a walk starts.
enum class walk_root {
  planned_library,  // cuload will load it
  framework,        // libraries are requested for it, and its owner will load it
};

/// Who gets a dependency loaded.
struct supplier {
  bool is_cuload = false;
  library_file* file = nullptr;  // the one that the system loader opens, if there is one to check
  bool is_missing = false;

  static supplier cuload() { return {true}; }
  static supplier loader(library_file* file) { return {false, file}; }
  static supplier nobody() { return {false, nullptr, true}; }
};

/// For a dependency of a framework that the system loader would not find.
inline supplier supplier_for_framework(search_context& search, const dependency& need) {
  if (is_in_nvidia_wheel(search, need.library)) return supplier::cuload();
  if (need.is_delay_loaded() || is_python_runtime(need.library)) return supplier::loader(nullptr);
  if (preloads_from_required_wheel(search, need.library)) return supplier::cuload();
  const candidate copy = find_unlisted(search, need.library);
  if (!copy.file) return supplier::nobody();
  // A framework may load a library of its own by path first, so that counts wherever it is. One
  // that only a variable leads to, nobody else will load.
  const bool only_by_variable = copy.from == source::override || copy.from == source::loader_path;
  return only_by_variable ? supplier::cuload() : supplier::loader(copy.file);
}

/// For a dependency that is neither in the catalog nor loaded.
inline supplier supplier_of_unlisted(search_context& search, const dependency& need,
                                     const strings& inherited_rpath, walk_root root) {
  const std::string& soname = need.library.soname;
  if (looks_like_nvidia(need.library) && is_in_nvidia_wheel(search, need.library)) {
    return supplier::cuload();
  }
  if (library_file* file = system_linker::find(search, {soname, *need.importer, inherited_rpath})) {
    // The helper that loads a delay import does not look beside the importer.
    const bool helper_would_miss = need.is_delay_loaded() && root == walk_root::planned_library &&
                                   !system_linker::is_part_of_system(*file);
    return helper_would_miss ? supplier::cuload() : supplier::loader(file);
  }
  if (system_linker::supplies_unseen(soname)) return supplier::loader(nullptr);
  return root == walk_root::framework ? supplier_for_framework(search, need) : supplier::cuload();
}

/// A need of "libcublas.so", which is no SONAME, is met only by the file that the system loader
/// finds under that name.
inline dependency resolve_link_name(snapshot& system, dependency need,
                                    const strings& inherited_rpath) {
  if (!naming::is_link_name(need.library)) return need;
  library_file* file =
      system_linker::find(system, {need.library.soname, *need.importer, inherited_rpath});
  if (!file || file->error) return need;
  if (file->name.entry != need.library.entry || file->name.abi.empty()) return need;
  return {need.importer, file->name, file};
}

/// A breadth-first walk, as the system loader's is.
struct dependency_walk {
  search_context& search;
  walk_root root;
  dependency_tree tree = {};
  std::vector<strings> inherited_rpaths = {};  // for each of tree.files
  memo<library_file*> by_soname = {};
};

inline void enqueue_file(dependency_walk& walk, library_file& file, strings inherited_rpath) {
  const image& headers = file.contents->headers;
  if (headers.rpath_is_inherited) {
    for (const std::string& directory : rpath_directories(headers, file.path)) {
      add_once(inherited_rpath, directory);
    }
  }
  walk.tree.files.push_back(&file);
  walk.inherited_rpaths.push_back(std::move(inherited_rpath));
  if (!headers.soname.empty()) walk.by_soname.get(os::folded(headers.soname), &file);
}

CULOAD_COLD inline problem problem_with(const dependency& need, problem_kind kind) {
  return problem(kind).with_importer(need.importer->path).with_library(need.library.soname);
}

/// Checks the file that the system loader opens for `need`, and queues it to be walked in turn.
inline maybe_problem enter_file(dependency_walk& walk, const dependency& need, library_file& file,
                                const strings& inherited_rpath) {
  const std::string& soname = need.library.soname;
  if (file.error)
    return problem_with(need, problem_kind::dependency_broken).with_cause(*file.error);
  walk.by_soname.get(os::folded(soname), &file);
  if (!system_linker::is_part_of_system(file)) enqueue_file(walk, file, inherited_rpath);
  return check_system_link(walk.search, *need.importer, soname, file);
}

inline maybe_problem follow_unlisted(dependency_walk& walk, const dependency& need,
                                     const strings& inherited_rpath) {
  search_context& search = walk.search;
  const library_file& importer = *need.importer;
  const std::string& soname = need.library.soname;
  if (const mapped_module* loaded = search.loaded_module(soname)) {
    if (!system_linker::binds_to(importer.contents->headers, soname)) return {};
    return check_system_link(search, importer, soname, search.file_of(*loaded));
  }
  if (library_file** walked = walk.by_soname.find(os::folded(soname))) {
    return check_system_link(search, importer, soname, **walked);
  }
  const supplier found = supplier_of_unlisted(search, need, inherited_rpath, walk.root);
  if (found.is_missing) return problem_with(need, problem_kind::dependency_not_found);
  if (found.is_cuload) walk.tree.to_plan.push_back(need);
  if (!found.file) return {};
  return enter_file(walk, need, *found.file, inherited_rpath);
}

inline maybe_problem visit_file(dependency_walk& walk, std::size_t index) {
  library_file& importer = *walk.tree.files[index];
  if (index >= limits::followed) {
    return problem_with(importer, problem_kind::dependencies_too_deep)
        .with_expected(limits::followed);
  }
  if (maybe_problem error = check_c_library(walk.search, importer)) return error;
  const strings inherited_rpath = std::move(walk.inherited_rpaths[index]);
  for (const library_name& library : importer.contents->needed) {
    const dependency need = {&importer, library};
    if (library.listed()) {
      walk.tree.to_plan.push_back(resolve_link_name(walk.search, need, inherited_rpath));
    } else if (maybe_problem error = follow_unlisted(walk, need, inherited_rpath)) {
      return error;
    }
  }
  return {};
}

/// Stops at the first problem.
inline dependency_tree walk_dependencies(search_context& search, library_file& file,
                                         walk_root root) {
  dependency_walk walk = {search, root};
  if (file.contents) enqueue_file(walk, file, {});
  for (std::size_t index = 0; index < walk.tree.files.size() && !walk.tree.error; ++index) {
    walk.tree.error = visit_file(walk, index);
  }
  return std::move(walk.tree);
}

CULOAD_END_DETAIL
