// The order in which candidates are tried for one demand.
#pragma once

#include "candidates.hpp"
#include "goal.hpp"

CULOAD_BEGIN_DETAIL

/// The candidates of every library, shared by all attempts.
class candidate_cache {
 public:
  candidate_list& of(const library_name& library) {
    return lists_.get(cat({library.base, "/", library.listed() ? "" : library.soname})).value;
  }

 private:
  memo<candidate_list> lists_;
};

/// An override, or else: what the process holds, what lies beside a loaded part of the family, the
/// install of the library that asks, and then the search path. The importer's run path has the
/// rank of `bundle` on it.
class option_order {
 public:
  option_order(context& search, candidate_cache& all, const demand& asked, const candidate* asker)
      : search_(search),
        list_(all.of(asked.library)),
        asked_(asked),
        near_(held_copies(search, asked.library)) {
    const library_name& library = asked.library;
    if (file* named = asked.fixed ? asked.fixed : only_file(search, library)) {
      const auto same = std::find_if(near_.begin(), near_.end(), [&](const candidate& held) {
        return held.subject->same_as(*named);
      });
      const bool held = same != near_.end();
      // A copy that holds the SONAME stays on the list, for a lenient request to fall back on.
      near_ = held ? std::vector<candidate>{} : held_copies(search, named->is);
      near_.insert(near_.begin(), {named, asked.fixed ? source::loader_path : source::override,
                                   nullptr, held, true});
      closed_ = true;
      return;
    }
    for (const mapped_module& module : search.process.mapped) {
      if (!library.listed() ||
          !starts_with(os::folded(module.soname), os::folded(library.base.substr(0, 6))))
        continue;
      if (catalog::identify(module.soname).entry->family == library.name)
        add_folder(search.open_held(module).folder(), {nullptr, source::process});
    }
    if (library.entry->is_driver) return;
    // A wheel's run path leads to its own tree, which is searched below.
    const bool in_wheel = asker && asker->where && asker->where->shape == place::layout::wheels;
    if (asked.importer && asked.importer->data && !in_wheel) unread_ = asked.importer;
    if (!asker) return;
    add_folder(asker->subject->folder(), {nullptr, asker->from, asker->where});
    std::vector<candidate> same_install;
    if (asker->where) add_candidates(search, *asker->where, library, same_install);
    for (const candidate& next : same_install) {
      if (!is_near(next)) near_.push_back(next);
    }
  }

  /// Null past the last.
  const candidate* next() {
    if (near_index_ < near_.size()) return &near_[near_index_++];
    while (!closed_) {
      const candidate* found = list_.at(search_, asked_.library, far_index_);
      const bool past_bundle =
          !found || (found->from > source::bundle && search_.where.includes(source::bundle));
      if (past_bundle && has_own()) {
        near_.push_back(own_[own_index_++]);
        return &near_[near_index_++];
      }
      if (!found) break;
      ++far_index_;
      if (!is_near(*found) && (asked_.need != urgency::hinted || beyond_the_loader(found->from)))
        return found;
    }
    return nullptr;
  }

  [[nodiscard]] bool only_far_ones_left() {
    return near_index_ == near_.size() && far_index_ == 0 && !closed_ && !has_own();
  }

 private:
  [[nodiscard]] bool is_near(const candidate& option) const {
    return std::any_of(near_.begin(), near_.end(), [&](const candidate& other) {
      return other.held ? other.subject->same_as(*option.subject) && !mislabelled(*option.subject)
                        : same_entry(*other.subject, *option.subject);
    });
  }

  /// Whether the importer's run path has a candidate that is new.
  bool has_own() {
    if (const file* importer = std::exchange(unread_, nullptr)) {
      const bool relative_only = !search_.where.includes(source::bundle);
      for (const std::string& folder :
           run_path_folders(importer->data->image, importer->path, relative_only)) {
        for (file* found : files_in(search_, os::absolute(folder), asked_.library))
          own_.push_back({found, source::bundle});
      }
    }
    while (own_index_ < own_.size() && is_near(own_[own_index_])) ++own_index_;
    return own_index_ < own_.size();
  }

  static bool beyond_the_loader(source from) {
    return from != source::loader_path && from != source::system;
  }

  void add_folder(const std::string& folder, candidate like) {
    for (file* found : files_in(search_, folder, asked_.library)) {
      like.subject = found;
      if (!is_near(like)) near_.push_back(like);
    }
  }

  context& search_;
  candidate_list& list_;
  const demand& asked_;
  std::vector<candidate> near_;
  std::vector<candidate> own_;
  const file* unread_ = nullptr;  // the importer, until its run path is looked at
  std::size_t near_index_ = 0;
  std::size_t own_index_ = 0;
  std::size_t far_index_ = 0;
  bool closed_ = false;
};

CULOAD_END_DETAIL
