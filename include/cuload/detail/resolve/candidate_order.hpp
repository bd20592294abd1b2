// The order in which the candidates for one demand are tried:
//
//   1. A file that the request or a variable names. No other is then tried.
//   2. A copy that the process has loaded.
//   3. The files beside a loaded part of its family.
//   4. The install of the library that needs it.
//   5. The search path. The system loader's own answer, and the importer's RPATH or RUNPATH, rank
//      after the locations of their source.
#pragma once

#include <cuload/detail/packages/release_facts.hpp>
#include <cuload/detail/search/loader_candidates.hpp>
#include <cuload/detail/search/off_path.hpp>

#include "candidate_source.hpp"

CULOAD_BEGIN_DETAIL

/// Whether `copies` has the file of `copy` already.
inline bool has_copy(const vector<candidate>& copies, const candidate& copy) {
  return any_of(copies, [&](const candidate& other) {
    if (!other.is_loaded) return is_same_entry(*other.file, *copy.file);
    return other.file->is_same_file(*copy.file) && !has_misleading_name(*copy.file);
  });
}

inline bool are_copies(snapshot& system, library_file& a, library_file& b) {
  if (a.error || b.error || !a.contents || !b.contents) return false;
  return system.files.look_alike(*a.contents, *b.contents) &&
         !are_different(facts_of(system, a).version, facts_of(system, b).version);
}

/// `named`, and any loaded copy with its SONAME, for a lenient request to fall back on.
inline vector<candidate> named_candidates(snapshot& system, const library_name& library,
                                          candidate named) {
  for (const candidate& loaded : loaded_copies(system, library)) {
    // Two environments often have a copy each of one wheel.
    const bool is_a_copy =
        named.from == source::caller && are_copies(system, *loaded.file, *named.file);
    if (!loaded.file->is_same_file(*named.file) && !is_a_copy) continue;
    if (is_a_copy) named.file = loaded.file;
    named.is_loaded = true;
    return {named};
  }
  vector<candidate> copies = loaded_copies(system, named.file->name);
  copies.prepend(named);
  return copies;
}

inline bool is_part_of(const process_module& module, const library_name& head) {
  // A process has hundreds of modules, so the start of the name is compared before the catalog is.
  constexpr std::size_t shared_start = 6;
  const string_view start = string_view(head.base).substr(0, shared_start);
  if (!head.listed() || !os::same_name(string_view(module.soname).substr(0, start.size()), start))
    return false;
  return catalog::identify(module.soname).entry->family == head.name;
}

/// Steps 2 to 4.
inline vector<candidate> nearby_candidates(snapshot& system, const library_name& library,
                                           const candidate* parent) {
  vector<candidate> copies = loaded_copies(system, library);
  const auto add = [&](const candidate& copy) {
    if (!has_copy(copies, copy)) copies.push_back(copy);
  };
  for (const process_module& module : system.process.mapped) {
    if (!is_part_of(module, library)) continue;
    for (library_file* file : scan_directory(system, system.file_of(module).directory(), library)) {
      add({file, source::process});
    }
  }
  if (!parent || library.entry->is_driver) return copies;
  for (library_file* file : scan_directory(system, parent->file->directory(), library)) {
    add({file, parent->from, parent->found_in});
  }
  if (!parent->found_in) return copies;
  for (const candidate& copy : candidates_in(system, *parent->found_in, library)) add(copy);
  return copies;
}

/// `parent` is the choice that raised the demand; null for the request.
inline importer_candidates candidates_of_importer(search_context& search, const demand& asked,
                                                  const candidate* parent) {
  const library_file* importer =
      asked.importer && asked.importer->contents ? asked.importer : nullptr;
  // A wheel's RPATH leads to its own tree, which step 4 has searched.
  const bool is_in_wheel = parent && parent->found_in && parent->found_in->shape == layout::wheels;
  return {search, asked.library, importer,
          importer && !is_in_wheel && !asked.library.entry->is_driver};
}

/// Offers a list of candidates, and then, if it is open, the search path's.
class ordered_candidates final : public candidate_cursor {
 public:
  enum class range { list_only, then_search_path };

  ordered_candidates(search_context& search, const demand& asked, const candidate* parent,
                     vector<candidate> first, range reach)
      : search_(search),
        asked_(asked),
        offered_(std::move(first)),
        reach_(reach),
        own_(candidates_of_importer(search, asked, parent)) {}

  const candidate* next() override {
    if (next_offered_ < offered_.size()) return &offered_[next_offered_++];
    if (reach_ == range::list_only) return nullptr;
    candidate_list& shared = search_.candidates_for(asked_.library);
    for (;;) {
      const candidate* copy = shared.at(asked_.library, next_shared_);
      if (const candidate* own = new_own_before(copy ? copy->from : importer_candidates::end)) {
        offered_.push_back(own_.remove(own));
        return &offered_[next_offered_++];
      }
      if (!copy) return nullptr;
      ++next_shared_;
      if (!has_copy(offered_, *copy) && !is_left_to_loader(*copy)) return copy;
    }
  }

  /// The system loader's other answers are the same for every importer.
  bool at_shared_candidates() override {
    return reach_ == range::then_search_path && next_offered_ == offered_.size() &&
           next_shared_ == 0 && !new_own_before(source::site_packages);
  }

 private:
  /// A library that is only hinted at is opened by name later, and the loader finds these itself.
  [[nodiscard]] bool is_left_to_loader(const candidate& copy) const {
    return asked_.need == necessity::hinted &&
           (copy.from == source::loader_path || copy.from == source::system);
  }

  bool was_offered(const candidate& copy) {
    candidate_list& shared = search_.candidates_for(asked_.library);
    for (std::size_t index = 0; index < next_shared_; ++index) {
      if (is_same_entry(*shared.at(asked_.library, index)->file, *copy.file)) return true;
    }
    return has_copy(offered_, copy);
  }

  /// Null if the importer has none before that source, but those that have been offered.
  const candidate* new_own_before(source next) {
    if (asked_.need == necessity::hinted) return nullptr;
    while (const candidate* copy = own_.first_before(next)) {
      if (!was_offered(*copy)) return copy;
      own_.remove(copy);
    }
    return nullptr;
  }

  search_context& search_;
  const demand& asked_;
  vector<candidate> offered_;  // all but those of the search path
  range reach_;
  importer_candidates own_;
  std::size_t next_offered_ = 0;
  std::size_t next_shared_ = 0;
};

/// Null if the demand leaves the choice open.
inline library_file* only_file_for(search_context& search, const demand& asked) {
  return asked.only_file ? asked.only_file : only_allowed_file(search, asked.library);
}

inline candidate_cursor* order_candidates(search_context& search, const demand& asked,
                                          const candidate* parent) {
  using range = ordered_candidates::range;
  const library_name& library = asked.library;
  library_file* only = only_file_for(search, asked);
  if (only) {
    source from = is_fixed_by_request(search, library) ? source::caller : source::override;
    if (asked.only_file) from = source::loader_path;
    return make<ordered_candidates>(
        search, asked, parent, named_candidates(search, library, candidate::named(*only, from)),
        range::list_only);
  }
  return make<ordered_candidates>(search, asked, parent, nearby_candidates(search, library, parent),
                                  range::then_search_path);
}

CULOAD_END_DETAIL
