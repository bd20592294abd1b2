// Follows a file's DT_NEEDED entries, and splits them into the libraries that cuload plans and
// those that the system loader finds by itself.
#pragma once

#include <cuload/detail/linker/link_checks.hpp>
#include <cuload/detail/linker/link_map.hpp>
#include <cuload/detail/search/loader_candidates.hpp>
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

/// A breadth-first walk, as the system loader's is.
struct dependency_walk {
  search_context& search;
  walk_root root;
  link_map map;
  dependency_tree tree = {};
  std::vector<const link_entry*> entries = {};  // for each of tree.files
};

inline void enqueue_file(dependency_walk& walk, const link_entry& entry) {
  walk.tree.files.push_back(entry.file);
  walk.entries.push_back(&entry);
}

CULOAD_COLD inline problem problem_with(const dependency& need, problem_kind kind) {
  return problem(kind).with_importer(need.importer->path).with_library(need.library.soname);
}

/// For a dependency that is neither in the catalog nor loaded. `found` is the system loader's file.
inline supplier supplier_of_unlisted(const dependency_walk& walk, const dependency& need,
                                     library_file* found) {
  if (found) {
    // The helper that loads a delay import does not look beside the importer.
    const bool helper_would_miss = need.is_delay_loaded() &&
                                   walk.root == walk_root::planned_library &&
                                   !system_linker::is_part_of_system(*found);
    return helper_would_miss ? supplier::cuload() : supplier::loader(found);
  }
  const std::string& soname = need.library.soname;
  if (system_linker::supplies_unseen(soname)) return supplier::loader(nullptr);
  // No copy from elsewhere can stand in for a path.
  if (names_a_path(soname)) return supplier::nobody();
  if (walk.root == walk_root::framework) return supplier_for_framework(walk.search, need);
  return supplier::cuload();
}

/// Checks the file that the system loader opens for `need`, and queues it to be walked in turn.
inline maybe_problem enter_file(dependency_walk& walk, const dependency& need, link_entry entry) {
  library_file& file = *entry.file;
  if (const maybe_problem error = walk.map.check_mappable(file)) {
    return problem_with(need, problem_kind::dependency_broken).with_cause(*error);
  }
  const link_entry& added = walk.map.add(std::move(entry));
  if (!system_linker::is_part_of_system(file)) enqueue_file(walk, added);
  return check_system_link(walk.search, *need.importer, need.library.soname, file);
}

inline maybe_problem check_loaded(dependency_walk& walk, const dependency& need,
                                  const loader_answer& loaded) {
  const std::string& soname = need.library.soname;
  if (!system_linker::binds_to(need.importer->contents->headers, soname)) return {};
  return check_system_link(walk.search, *need.importer, soname, *walk.map.file_of(loaded));
}

/// For a need of another name than the SONAME of the catalog's library that it leads to: a path, a
/// link such as "libcublas.so", or a full version. No other copy answers to that name, so that very
/// file is planned. Returns whether `file` is such a library.
inline bool plan_by_other_name(dependency_walk& walk, library_file& importer, library_file* file) {
  if (!file || !file->name.listed() || naming::is_link_name(file->name)) return false;
  if (walk.map.check_mappable(*file)) return false;
  walk.tree.to_plan.push_back({&importer, file->name, file});
  return true;
}

/// A library that cuload loads by itself inherits no RPATH, and so may get another libstdc++ or
/// zlib than the framework brings, which the framework would then be left with. Returns the
/// framework's copy if it must be loaded first; else null.
inline library_file* copy_of_framework(search_context& search, const dependency& need,
                                       const library_file* found) {
  const std::string& soname = need.library.soname;
  if (!found) return nullptr;
  const bool is_faulty = found->error ||
                         system_linker::check_mappable(*found, load_time::run_time) ||
                         check_symbol_versions(*need.importer, soname, *found);
  const auto is_other_copy = [&](const library_file* file) {
    return file->provides(soname) && !file->is_same_file(*found);
  };
  const std::vector<library_file*>& linked = search.files_of_binary;
  if (!is_faulty && std::none_of(linked.begin(), linked.end(), is_other_copy)) return nullptr;

  const loader_answer brought = answer_in_load_of_binary(search, soname);
  if (!brought.file || !is_other_copy(brought.file)) return nullptr;
  if (is_faulty) return brought.file;
  const bool is_own = brought.rpath_owner && !brought.rpath_owner->name.listed();
  const bool serves = !check_symbol_versions(*need.importer, soname, *brought.file);
  return is_own && serves ? brought.file : nullptr;
}

inline maybe_problem follow_unlisted(dependency_walk& walk, const link_entry& importer,
                                     const dependency& need) {
  search_context& search = walk.search;
  const std::string name = system_linker::expand_name(search, need.library.soname, *need.importer);
  if (name.empty()) return problem_with(need, problem_kind::dependency_not_found);
  loader_answer answer = walk.map.find_loaded(name);
  if (answer.is_found()) return check_loaded(walk, need, answer);
  if (looks_like_nvidia(need.library) && is_in_nvidia_wheel(search, need.library)) {
    walk.tree.to_plan.push_back(need);
    return {};
  }

  answer = walk.map.search(importer, name);
  if (answer.rule == loader_rule::already_loaded) return check_loaded(walk, need, answer);
  if (plan_by_other_name(walk, *need.importer, answer.file)) return {};
  if (walk.root == walk_root::planned_library) {
    if (library_file* brought = copy_of_framework(search, need, answer.file)) {
      walk.tree.to_plan.push_back({need.importer, need.library, brought});
      return {};
    }
  }
  const supplier found = supplier_of_unlisted(walk, need, answer.file);
  if (found.is_missing) return problem_with(need, problem_kind::dependency_not_found);
  if (found.is_cuload) walk.tree.to_plan.push_back(need);
  if (!found.file) return {};
  return enter_file(walk, need, {found.file, answer.rule, answer.rpath_owner, &importer, name});
}

inline maybe_problem follow_need(dependency_walk& walk, const link_entry& importer,
                                 const library_name& library) {
  const dependency need = {importer.file, library};
  if (!library.listed()) return follow_unlisted(walk, importer, need);
  const bool is_full_name = catalog::release_in_name(library).known();
  if (is_full_name || naming::is_link_name(library)) {
    library_file* file = walk.map.file_of(walk.map.find_loaded(library.soname));
    if (!file) file = walk.map.search(importer, library.soname).file;
    if (plan_by_other_name(walk, *importer.file, file)) return {};
    if (is_full_name && !file) return problem_with(need, problem_kind::dependency_not_found);
    if (const maybe_problem error = is_full_name ? walk.map.check_mappable(*file) : std::nullopt) {
      return problem_with(need, problem_kind::dependency_broken).with_cause(*error);
    }
  }
  walk.tree.to_plan.push_back(need);
  return {};
}

inline maybe_problem visit_file(dependency_walk& walk, std::size_t index) {
  const link_entry& importer = *walk.entries[index];
  const library_file& file = *importer.file;
  if (index >= limits::followed) {
    return problem_with(file, problem_kind::dependencies_too_deep).with_expected(limits::followed);
  }
  if (maybe_problem error = check_c_library(walk.search, file)) return error;
  for (const library_name& library : file.contents->needed) {
    if (maybe_problem error = follow_need(walk, importer, library)) return error;
  }
  for (const filtee& named : file.contents->headers.filtees) {
    if (naming::is_built_in(named.name)) continue;
    // The loader does without an optional one, but not without what that needs.
    const library_file* found =
        named.is_optional ? walk.map.search(importer, named.name).file : nullptr;
    if (named.is_optional && (!found || walk.map.check_mappable(*found))) continue;
    if (maybe_problem error = follow_need(walk, importer, catalog::identify(named.name)))
      return error;
  }
  return {};
}

/// Stops at the first problem.
inline dependency_tree walk_dependencies(search_context& search, library_file& file,
                                         walk_root root) {
  if (!file.contents) return {};
  // A framework may be a program, or a library that a program is linked to.
  const load_time time = root == walk_root::framework ? load_time::unknown : load_time::run_time;
  dependency_walk walk = {search, root, {search, time}};
  enqueue_file(walk, walk.map.add({&file}));
  if (root == walk_root::planned_library) walk.tree.error = walk.map.check_mappable(file);
  for (std::size_t index = 0; index < walk.tree.files.size() && !walk.tree.error; ++index) {
    walk.tree.error = visit_file(walk, index);
  }
  return std::move(walk.tree);
}

/// For a load that has no problem.
inline dependency_tree tree_of_load(const prediction& load) {
  dependency_tree tree;
  for (library_file* file : load.files) {
    if (file == load.files.front() || !file->name.listed()) tree.files.push_back(file);
  }
  for (const predicted_need& need : load.needs) {
    const auto importer = std::find(tree.files.begin(), tree.files.end(), need.importer);
    library_file* file = need.answer.file;
    if (importer == tree.files.end() || !file || !file->name.listed()) continue;
    const bool is_by_soname = file->provides(need.name);
    tree.to_plan.push_back({*importer, file->name, is_by_soname ? nullptr : file});
  }
  return tree;
}

/// What the request's binary needs. The walk leaves out the dependencies of the catalog's
/// libraries, and takes filtees in another order, so it may miss a file that supplies a later name.
/// The whole model of the system loader therefore has the last word on a refusal.
inline dependency_tree needs_of_binary(search_context& search, library_file& binary) {
  dependency_tree tree = walk_dependencies(search, binary, walk_root::framework);
  if (!tree.error || !search.load_of_binary().problems.empty()) return tree;
  if (check_c_library(search, binary)) return tree;
  return tree_of_load(search.load_of_binary());
}

CULOAD_END_DETAIL
