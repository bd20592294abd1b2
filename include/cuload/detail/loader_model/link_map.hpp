// The files that one load maps, and the names under which the loader knows them.
#pragma once

#include "system_loader.hpp"

CULOAD_BEGIN_DETAIL

/// It starts from what the snapshot's process has loaded.
class link_map {
 public:
  link_map(snapshot& system, load_time time) : system_(system), time_(time) {}

  /// In the order in which they were added.
  [[nodiscard]] const vector<const link_entry*>& entries() const { return order_; }

  /// The entry's file must be valid.
  const link_entry& add(const link_entry& entry) {
    const link_entry& added = *make<link_entry>(entry);
    order_.push_back(&added);
    for (const string& name : loader_model::names_of(added)) {
      by_name_.get(os::folded(name), added.file);
    }
    return added;
  }

  /// What is loaded under `name`, which the loader then does not search for.
  loader_answer find_loaded(const string& name) {
    if (const process_module* module = loader_model::find_module(system_, name)) {
      return {loader_rule::already_loaded, nullptr, nullptr, module};
    }
    library_file** file = by_name_.find(os::folded(name));
    if (!file) return {};
    return {loader_rule::already_loaded, *file};
  }

  /// Searches for a name that `find_loaded` lacks. The file may prove to be loaded after all, and
  /// then answers to that name from now on.
  loader_answer search(const link_entry& importer, const string& name,
                       need_kind kind = need_kind::needed) {
    const loader_answer answer =
        loader_model::search(system_, {name, *importer.file, importer.importer, time_, kind});
    if (!answer.file || answer.file->error) return answer;
    library_file* loaded = loaded_file_like(*answer.file);
    if (!loaded) return answer;
    by_name_.get(os::folded(name), loaded);
    return {loader_rule::already_loaded, loaded};
  }

  /// The file of an answer; null if there is none.
  library_file* file_of(const loader_answer& answer) {
    return answer.module ? &system_.file_of(*answer.module) : answer.file;
  }

  /// Why the loader, having found `file`, would fail to map it.
  [[nodiscard]] maybe_problem check_mappable(const library_file& file) const {
    if (file.error) return file.error;
    return loader_model::check_mappable(file, time_);
  }

 private:
  /// Null if no loaded file has the same inode.
  library_file* loaded_file_like(const library_file& file) {
    for (const link_entry* entry : order_) {
      // The kernel maps the program, so the loader does not know its inode.
      const bool is_program = time_ == load_time::start && entry == order_.front();
      if (!is_program && entry->file->is_same_file(file)) return entry->file;
    }
    for (const process_module& module : system_.process.mapped) {
      if (!os::same_name(module.soname, naming::soname_of(file))) continue;
      if (system_.file_of(module).is_same_file(file)) return &system_.file_of(module);
    }
    return nullptr;
  }

  snapshot& system_;
  load_time time_;

  vector<const link_entry*> order_;
  memo<library_file*> by_name_;  // the first file that had each name
};

CULOAD_END_DETAIL
