// Which CUDA majors to try, where the request leaves it open.
#pragma once

#include "judge.hpp"
#include "options.hpp"

CULOAD_BEGIN_DETAIL

/// The majors of the CUDA libraries in the process, in load order, each with one of its files.
inline std::vector<std::pair<int, std::string>> held_majors(context& search) {
  std::vector<std::pair<int, std::string>> found;
  for (const mapped_module& module : search.process.mapped) {
    const library_name library = catalog::identify(module.soname);
    if (!library.listed() || library.entry->is_driver) continue;
    int major = catalog::single_major(catalog::cuda_of(library));
    if (major == 0) major = catalog::single_major(cuda_of(search, search.open_held(module)));
    const auto known = [&](const auto& other) { return other.first == major; };
    if (major != 0 && std::none_of(found.begin(), found.end(), known))
      found.emplace_back(major, module.path);
  }
  return found;
}

/// Walks the search path, and offers a major as soon as every library has been seen for it. So the
/// first install that serves the request decides, and wheels in split folders count together.
class major_scan {
 public:
  using majors = std::uint64_t;  // bit n is CUDA n; bit 0 is "nothing tells"

  major_scan(context& search, candidate_cache& candidates, unit_cache& units, const goal& target)
      : search_(search),
        candidates_(candidates),
        units_(units),
        goal_(target),
        judge_(search, units, target, {target.cuda, 0, false}) {
    for (const urgency need : {urgency::required, urgency::wanted, urgency::hinted}) {
      for (const demand& asked : target.demands) {
        if (asked.need == need && !asked.library.entry->is_driver)
          roots_.push_back({&asked.library, 0, 0, false});
      }
      all_needed_ = need == urgency::required;
      if (!roots_.empty()) break;
    }
    for (root& item : roots_) {
      file* named = only_file(search, *item.library);
      item.closed = named != nullptr;
      if (named) see(item, {named, source::override, nullptr, false, true});
      for (const candidate& held : held_copies(search, *item.library)) see(item, held);
    }
  }

  /// The majors that the next place completes; 0 past the last.
  majors next() {
    for (; !roots_.empty(); ++place_) {
      majors complete = all_needed_ ? ~majors{0} : 0;
      for (const root& item : roots_)
        complete = all_needed_ ? complete & item.seen : complete | item.seen;
      if ((complete & 1U) != 0 && (offered_ & 1U) == 0) complete = 1;
      complete &= ~offered_ & (definite_ | 1U);
      offered_ |= complete;
      if (complete != 0) return complete;
      if (!search_.where.at(place_)) break;
      for (root& item : roots_) {
        candidate_list& list = candidates_.of(*item.library);
        while (const candidate* found =
                   item.closed ? nullptr : list.at(search_, *item.library, item.index, place_)) {
          // An attempt that failed has looked further than this scan.
          if (found->where != search_.where.at(place_)) break;
          ++item.index;
          see(item, *found);
        }
      }
    }
    return 0;
  }

  /// The major to blame when none is complete: the first that any library was seen for.
  [[nodiscard]] int first_seen() const { return first_seen_; }

 private:
  struct root {
    const library_name* library;
    std::size_t index;
    majors seen;
    bool closed;
  };

  void see(root& item, const candidate& option) {
    if (judge_.identify(option, *item.library).problem) return;
    const cuda_range own = units_.of(search_, option).cuda;
    const cuda_range cuda = own & goal_.cuda.whole_majors();
    if (cuda.empty()) return;
    if (own.unbounded()) item.seen = ~majors{0};
    if (own.unbounded()) return;
    for (int major = cuda.first / 100; major <= catalog::newest_major(cuda) && major < 64;
         ++major) {
      item.seen |= majors{1} << static_cast<unsigned>(major);
      definite_ |= majors{1} << static_cast<unsigned>(major);
    }
    if (first_seen_ == 0) first_seen_ = catalog::newest_major(cuda);
  }

  context& search_;
  candidate_cache& candidates_;
  unit_cache& units_;
  const goal& goal_;
  judge judge_;
  std::vector<root> roots_;
  bool all_needed_ = true;
  std::size_t place_ = 0;
  majors offered_ = 0;
  majors definite_ = 0;
  int first_seen_ = 0;
};

CULOAD_END_DETAIL
