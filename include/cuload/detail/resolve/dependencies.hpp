// Follows a file's DT_NEEDED entries, and splits them into the libraries that cuload plans and
// those that the system loader finds by itself.
#pragma once

#include <cuload/detail/loader_model/runtimes.hpp>
#include <cuload/detail/search/loader_candidates.hpp>

#include "family.hpp"

CULOAD_BEGIN_DETAIL

/// Who gets a dependency loaded.
struct supplier {
  bool is_cuload = false;
  library_file* file = nullptr;  // the one that the system loader opens, if there is one to check
  bool is_missing = false;

  static supplier cuload() { return {true}; }
  static supplier loader(library_file* file) { return {false, file}; }
  static supplier nobody() { return {false, nullptr, true}; }
};

inline problem problem_with(const dependency& need, problem_kind kind) {
  return problem(kind).with_importer(need.importer->path).with_library(need.library.soname);
}

/// Whether a wheel on the search path has a valid copy below nvidia/.
inline bool is_in_nvidia_wheel(search_context& search, const library_name& library) {
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    if (where->shape != layout::wheels) continue;
    for (const candidate& copy : candidates_by_layout(search, *where, library)) {
      if (copy.file->provides(library.soname)) return true;
    }
  }
  return false;
}

/// A library that cuload loads by itself inherits no RPATH, and so may get another libstdc++ or
/// zlib than the framework brings, which the framework would then be left with. Returns the
/// framework's copy if it must be loaded first; else null.
inline library_file* copy_of_framework(search_context& search, const dependency& need,
                                       const library_file* found) {
  const string& soname = need.library.soname;
  if (!found) return nullptr;
  const bool is_faulty = found->error ||
                         loader_model::check_mappable(*found, load_time::run_time) ||
                         check_symbol_versions(*need.importer, soname, *found);
  const auto is_other_copy = [&](const library_file* file) {
    return file->provides(soname) && !file->is_same_file(*found);
  };
  const vector<library_file*>& linked = search.files_of_binary;
  if (!is_faulty && none_of(linked, is_other_copy)) return nullptr;

  const loader_answer brought = answer_in_load_of_binary(search, soname);
  if (!brought.file || !is_other_copy(brought.file)) return nullptr;
  if (is_faulty) return brought.file;
  const bool is_own = brought.rpath_owner && !brought.rpath_owner->name.listed();
  const bool serves = !check_symbol_versions(*need.importer, soname, *brought.file);
  return is_own && serves ? brought.file : nullptr;
}

/// For a library that cuload will load. It stops at the first problem.
class planning_walk : protected dependency_walk {
 public:
  explicit planning_walk(search_context& search, load_time time = load_time::run_time)
      : dependency_walk(search, time), search_(search) {}

  /// Call it once, for a file that has contents.
  dependency_tree needs_of(library_file& file) {
    tree_.files.push_back(enter({&file}).file);
    if (is_loaded_by_cuload_) report_if(map_.check_mappable(file));
    run();
    return std::move(tree_);
  }

 protected:
  ~planning_walk() = default;

  search_context& search_;
  bool is_loaded_by_cuload_ = true;  // the file at which the walk starts

 private:
  /// For a dependency that is not in the catalog, and that the system loader would not find.
  virtual supplier supplier_of_missing(const dependency& /*need*/) { return supplier::cuload(); }

  void visit(const link_entry& entry) final {
    if (!os::is_for_build) report_if(check_c_library(search_, *entry.file));
  }

  void report(const problem& wrong) final { report_if(wrong); }

  void report_if(maybe_problem wrong) {
    if (!wrong) return;
    tree_.error = wrong;
    has_ended_ = true;
  }

  const library_file* follow(const link_entry& importer, const string& written,
                             absence if_absent) final {
    if (naming::is_built_in(written)) return nullptr;
    if (if_absent == absence::is_ignored) {
      // The loader does without an optional one, but not without what that needs.
      const library_file* found = map_.search(importer, written).file;
      if (!found || map_.check_mappable(*found)) return nullptr;
    }
    const std::size_t files_before = tree_.files.size();
    const dependency need = {importer.file, search_.files.identify(written)};
    if (os::is_for_build && !need.library.listed()) return nullptr;
    report_if(need.library.listed() ? follow_listed(importer, need)
                                    : follow_unlisted(importer, need));
    return tree_.files.size() > files_before ? tree_.files.back() : nullptr;
  }

  maybe_problem follow_listed(const link_entry& importer, const dependency& need) {
    const library_name& library = need.library;
    const bool is_full_name = catalog::release_in_name(library).known();
    if (is_full_name || naming::is_link_name(library)) {
      library_file* file = map_.file_of(map_.find_loaded(library.soname));
      if (!file) file = map_.search(importer, library.soname).file;
      if (plan_by_other_name(*importer.file, file)) return {};
      if (is_full_name && !file) return problem_with(need, problem_kind::dependency_not_found);
      if (const maybe_problem error = is_full_name ? check_mappable(need, *file) : std::nullopt)
        return error;
    }
    tree_.to_plan.push_back(need);
    return {};
  }

  maybe_problem follow_unlisted(const link_entry& importer, const dependency& need) {
    const string name = loader_model::expand_name(search_, need.library.soname, *need.importer);
    if (name.empty()) return problem_with(need, problem_kind::dependency_not_found);
    loader_answer answer = map_.find_loaded(name);
    if (answer.is_found()) return check_loaded(need, answer);
    if (looks_like_nvidia(need.library) && is_in_nvidia_wheel(search_, need.library)) {
      tree_.to_plan.push_back(need);
      return {};
    }

    answer = map_.search(importer, name);
    if (answer.rule == loader_rule::already_loaded) return check_loaded(need, answer);
    if (plan_by_other_name(*need.importer, answer.file)) return {};
    if (library_file* brought =
            is_loaded_by_cuload_ ? copy_of_framework(search_, need, answer.file) : nullptr) {
      tree_.to_plan.push_back({need.importer, need.library, brought});
      return {};
    }

    const supplier found = supplier_of_unlisted(need, answer.file);
    if (found.is_missing) return problem_with(need, problem_kind::dependency_not_found);
    if (found.is_cuload) tree_.to_plan.push_back(need);
    if (!found.file) return {};
    if (const maybe_problem error = check_mappable(need, *found.file)) return error;
    enter({found.file, answer.rule, answer.rpath_owner, &importer, name});
    if (!loader_model::is_part_of_system(*found.file)) tree_.files.push_back(found.file);
    return check_system_link(search_, *need.importer, need.library.soname, *found.file);
  }

  /// For a dependency that is neither in the catalog nor loaded. `found` is the system loader's
  /// file.
  supplier supplier_of_unlisted(const dependency& need, library_file* found) {
    if (found) {
      // The helper that loads a delay import does not look beside the importer.
      const bool helper_would_miss = need.is_delay_loaded() && is_loaded_by_cuload_ &&
                                     !loader_model::is_part_of_system(*found);
      return helper_would_miss ? supplier::cuload() : supplier::loader(found);
    }
    if (loader_model::supplies_unseen(need.library.soname)) return supplier::loader(nullptr);
    // No copy from elsewhere can stand in for a path.
    if (names_a_path(need.library.soname)) return supplier::nobody();
    return supplier_of_missing(need);
  }

  maybe_problem check_mappable(const dependency& need, const library_file& file) {
    const maybe_problem error = map_.check_mappable(file);
    if (!error) return {};
    return problem_with(need, problem_kind::dependency_broken).with_cause(*error);
  }

  maybe_problem check_loaded(const dependency& need, const loader_answer& loaded) {
    const string& soname = need.library.soname;
    if (!loader_model::binds_to(need.importer->contents->headers, soname)) return {};
    return check_system_link(search_, *need.importer, soname, *map_.file_of(loaded));
  }

  /// For a need of another name than the SONAME of the catalog's library that it leads to: a path,
  /// a link such as "libcublas.so", or a full version. No other copy answers to that name, so that
  /// very file is planned. Returns whether `file` is such a library.
  bool plan_by_other_name(library_file& importer, library_file* file) {
    if (!file || !file->name.listed() || naming::is_link_name(file->name)) return false;
    if (map_.check_mappable(*file)) return false;
    tree_.to_plan.push_back({&importer, file->name, file});
    return true;
  }

  dependency_tree tree_;
};

inline dependency_tree needs_of_library(search_context& search, library_file& file) {
  struct library_walk final : planning_walk {
    using planning_walk::planning_walk;
  };
  if (!file.contents) return {};
  return library_walk(search).needs_of(file);
}

CULOAD_END_DETAIL
