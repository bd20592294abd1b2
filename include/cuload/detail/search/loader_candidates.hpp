// The candidates that the model of the system loader gives. Whatever that loader would take is a
// candidate, by whichever of its rules, if the search path has the source that the rule belongs to.
#pragma once

#include "search_context.hpp"

CULOAD_BEGIN_DETAIL

constexpr source source_of(loader_rule rule) {
  switch (rule) {
    case loader_rule::library_path:
    case loader_rule::working_directory: return source::loader_path;
    case loader_rule::ld_cache:
    case loader_rule::default_directory: return source::system;
    default: return source::bundle;
  }
}

/// The file that comes to answer to `name` when the system loader loads the request's binary. Only
/// that load shows what an inherited RPATH or an earlier dependency supplies.
inline loader_answer answer_in_load_of_binary(search_context& search, const string& name) {
  for (const predicted_need& need : search.load_of_binary().needs) {
    const loader_answer& answer = need.answer;
    if (!answer.file || answer.rule == loader_rule::already_loaded) continue;
    if (os::same_name(need.name, name) || answer.file->provides(name)) return answer;
  }
  return {};
}

/// With no `importer`, it is this module that asks.
inline vector<candidate> loader_candidates(search_context& search, const library_file* importer,
                                           const library_name& library) {
  vector<candidate> copies;
  const auto add = [&](const loader_answer& answer) {
    const source from = source_of(answer.rule);
    // A driver in a bundle is a mistake of its build, unless a file there links it.
    const bool may_supply = importer || !library.entry->is_driver || may_have_driver(from);
    if (answer.file && may_supply && search.locations.includes(from)) {
      copies.push_back({answer.file, from});
    }
  };
  const library_file& asker = importer ? *importer : search.files.open(own_module_path());
  if (asker.error || !asker.contents) return {};
  for (const string& name : possible_sonames(library)) {
    if (importer) add(answer_in_load_of_binary(search, name));
    // The working directory counts only where the binary's own load comes to it.
    loader_request request = {name, asker};
    request.skips_working_directory = true;
    add(loader_model::search(search, request));
  }
  return copies;
}

/// The files on the RPATH or RUNPATH of `importer`: also those that the system loader would not
/// come to, or that lack their SONAME's link.
inline vector<candidate> rpath_candidates(search_context& search, const library_file& importer,
                                          const library_name& library) {
  const bool has_bundle = search.locations.includes(source::bundle);
  const rpath_entries wanted = has_bundle ? rpath_entries::absolute : rpath_entries::from_origin;
  vector<candidate> copies;
  for (const string& directory : rpath_directories(search, importer, importer.path, wanted)) {
    for (library_file* file : scan_directory(search, directory, library)) {
      copies.push_back({file, source::bundle});
    }
  }
  return copies;
}

/// The candidates that one importer has of its own, to be merged with those of the search path.
class importer_candidates {
 public:
  /// `importer` may be null. With `ranks_as_bundle`, its RPATH or RUNPATH comes before
  /// site-packages. The names must outlive this.
  importer_candidates(search_context& search, const library_name& library,
                      const library_file* importer, bool ranks_as_bundle)
      : search_(&search),
        library_(&library),
        importer_(importer),
        ranks_as_bundle_(ranks_as_bundle) {}

  /// For `next`, at the end of the search path.
  static constexpr source end = source::process;

  /// The first that ranks before the source `next`, and that has not been removed; null if there is
  /// none. Nothing is read before it is needed, since an earlier candidate usually serves.
  const candidate* first_before(source next) {
    if (next <= (ranks_as_bundle_ ? source::bundle : source::loader_path)) return nullptr;
    if (!copies_) copies_ = find_all();
    for (const candidate& copy : *copies_) {
      // A driver in a bundle is the last resort, as is what the search path does not ask for.
      const bool is_ranked = search_->locations.includes(copy.from) &&
                             (!library_->entry->is_driver || may_have_driver(copy.from));
      if (next == end || (is_ranked && copy.from < next)) return &copy;
    }
    return nullptr;
  }

  /// Takes one that `first_before` has just returned.
  candidate remove(const candidate* copy) {
    const candidate removed = *copy;
    copies_->erase(copy);
    return removed;
  }

 private:
  vector<candidate> find_all() {
    vector<candidate> copies = loader_candidates(*search_, importer_, *library_);
    if (!ranks_as_bundle_) return copies;
    for (const candidate& copy : rpath_candidates(*search_, *importer_, *library_)) {
      copies.push_back(copy);
    }
    return copies;
  }

  search_context* search_;
  const library_name* library_;
  const library_file* importer_;
  bool ranks_as_bundle_;
  optional<vector<candidate>> copies_;
};

CULOAD_END_DETAIL
