// Follows the dependencies of the file that libraries are requested for, which its owner will load.
#pragma once

#include <cuload/detail/loader_model/prediction.hpp>
#include <cuload/detail/resolve/dependencies.hpp>

#include "supplying_wheels.hpp"
#include "unlisted.hpp"

CULOAD_BEGIN_DETAIL

class framework_walk final : public planning_walk {
 public:
  /// A framework may be a program, or a library that a program is linked to.
  explicit framework_walk(search_context& search) : planning_walk(search, load_time::unknown) {
    is_loaded_by_cuload_ = false;
  }

 private:
  supplier supplier_of_missing(const dependency& need) override {
    if (is_in_nvidia_wheel(search_, need.library)) return supplier::cuload();
    if (need.is_delay_loaded() || is_python_runtime(need.library)) return supplier::loader(nullptr);
    if (!suppliers_) read_supplying_records(search_, suppliers_.emplace());
    if (preloads_from_required_wheel(search_, *suppliers_, need.library)) return supplier::cuload();
    const candidate copy = find_unlisted(search_, need.library);
    if (!copy.file) return supplier::nobody();
    // A framework may load a library of its own by path first, so that counts wherever it is. One
    // that only a variable leads to, nobody else will load.
    const bool only_by_variable = copy.from == source::override || copy.from == source::loader_path;
    return only_by_variable ? supplier::cuload() : supplier::loader(copy.file);
  }

  optional<framework_wheels> suppliers_;  // read only if a dependency is missing
};

/// For a load that has no problem.
inline dependency_tree tree_of_load(const prediction& load) {
  dependency_tree tree;
  for (library_file* file : load.files) {
    if (file == load.files.front() || !file->name.listed()) tree.files.push_back(file);
  }
  for (const predicted_need& need : load.needs) {
    library_file* file = need.answer.file;
    if (!has_item(tree.files, need.importer) || !file || !file->name.listed()) continue;
    const bool is_by_soname = file->provides(need.name);
    tree.to_plan.push_back({need.importer, file->name, is_by_soname ? nullptr : file});
  }
  return tree;
}

/// What the request's binary needs. A plan leaves the dependencies of the catalog's libraries to
/// the solver, so this walk may miss a file that supplies a later name. What the system loader
/// would do by itself therefore has the last word on a refusal.
inline dependency_tree needs_of_binary(search_context& search, library_file& binary) {
  search.predict_binary = predict_needs;
  dependency_tree tree = framework_walk(search).needs_of(binary);
  if (!tree.error || !search.load_of_binary().problems.empty()) return tree;
  if (check_c_library(search, binary)) return tree;
  return tree_of_load(search.load_of_binary());
}

CULOAD_END_DETAIL
