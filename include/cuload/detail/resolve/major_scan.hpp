// Which CUDA majors the installs could serve, for a request that names none.
#pragma once

#include "assess.hpp"
#include "candidate_order.hpp"
#include "parse_request.hpp"

CULOAD_BEGIN_DETAIL

/// Bit n is CUDA n. Bit 0 stands for files that suit any major.
using major_set = std::uint64_t;

constexpr major_set only_major(int cuda) { return major_set{1} << static_cast<unsigned>(cuda); }

/// The demands that decide the major: the required ones, or else the wanted, or else the hinted.
inline vector<const demand*> deciding_demands(const goal& wanted) {
  vector<const demand*> deciding;
  for (const necessity need : {necessity::required, necessity::wanted, necessity::hinted}) {
    for (const demand& asked : wanted.demands) {
      if (asked.need == need && !asked.library.entry->is_driver) deciding.push_back(&asked);
    }
    if (!deciding.empty()) break;
  }
  return deciding;
}

/// Walks the search path, and offers a major as soon as every library has been seen for it. So the
/// first install that can serve the request decides, and wheels in split directories count
/// together.
class major_scan {
 public:
  major_scan(resolve_context& search, const goal& wanted) : search_(search), wanted_(wanted) {}

  /// The next majors to try; none past the end of the search path.
  major_set next() {
    if (!std::exchange(has_started_, true)) see_copies_off_path();
    while (!libraries_.empty()) {
      const major_set fresh = newly_complete();
      offered_ |= fresh;
      if (fresh != 0) return fresh;
      const location* where = search_.locations.at(next_location_);
      // What an importer has of its own is offered before the location is looked at.
      if (see_own_copies_before(where ? where->from : importer_candidates::end)) continue;
      if (!where) break;
      for (scanned_library& library : libraries_) see_copies_in(*where, library);
      ++next_location_;
    }
    return {};
  }

  /// The major to report on if none is complete: the first that any library was seen for.
  [[nodiscard]] int first_seen() const { return first_seen_; }

 private:
  struct scanned_library {
    const demand* asked;
    bool is_overridden;
    importer_candidates own;
    major_set seen_for = {};
    std::size_t next_candidate = 0;
  };

  void see_copies_off_path() {
    for (const demand* asked : deciding_demands(wanted_)) {
      library_file* named = only_file_for(search_, *asked);
      scanned_library library = {asked, named != nullptr,
                                 candidates_of_importer(search_, *asked, nullptr)};
      if (named) see(library, candidate::named(*named, source::override));
      for (const candidate& copy : loaded_copies(search_, asked->library)) see(library, copy);
      libraries_.push_back(std::move(library));
    }
  }

  /// Returns whether there were any.
  bool see_own_copies_before(source next) {
    bool has_seen = false;
    for (scanned_library& library : libraries_) {
      if (library.is_overridden || library.asked->need == necessity::hinted) continue;
      while (const candidate* copy = library.own.first_before(next)) {
        see(library, library.own.remove(copy));
        has_seen = true;
      }
    }
    return has_seen;
  }

  void see_copies_in(const location& where, scanned_library& library) {
    if (library.is_overridden) return;
    const library_name& name = library.asked->library;
    candidate_list& list = search_.candidates_for(name);
    while (const candidate* copy = list.at(name, library.next_candidate, next_location_)) {
      if (copy->found_in != &where) break;  // an attempt that failed has looked further
      ++library.next_candidate;
      see(library, *copy);
    }
  }

  void see(scanned_library& library, const candidate& copy) {
    if (check_identity(search_, copy, library.asked->library, wanted_.cuda).error) return;
    const cuda_range own = search_.family_of(copy).cuda;
    if (own.unbounded()) {
      library.seen_for = ~major_set{0};
      return;
    }
    const cuda_range allowed = own & wanted_.cuda.whole_majors();
    if (allowed.empty()) return;
    const int newest = catalog::newest_major(allowed);
    for (int cuda = allowed.first_major(); cuda <= newest && cuda < cuda_major_limit; ++cuda) {
      library.seen_for |= only_major(cuda);
      stated_by_a_file_ |= only_major(cuda);
    }
    if (first_seen_ == 0) first_seen_ = newest;
  }

  /// Required libraries must all have been seen for a major. Of optional ones, any will do.
  [[nodiscard]] major_set newly_complete() const {
    const bool needs_all = libraries_[0].asked->need == necessity::required;
    major_set complete = libraries_[0].seen_for;
    for (const scanned_library& library : libraries_) {
      complete = needs_all ? complete & library.seen_for : complete | library.seen_for;
    }
    if ((complete & ~offered_ & only_major(0)) != 0) return only_major(0);
    return complete & stated_by_a_file_ & ~offered_;
  }

  resolve_context& search_;
  const goal& wanted_;
  bool has_started_ = false;
  vector<scanned_library> libraries_;
  std::size_t next_location_ = 0;
  major_set offered_ = 0;
  major_set stated_by_a_file_ = 0;
  int first_seen_ = 0;
};

CULOAD_END_DETAIL
