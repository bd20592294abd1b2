// Search locations: the directories and installs that a search path stands for.
#pragma once

#include <cuload/detail/failures/problem.hpp>
#include <cuload/detail/files/directory_cache.hpp>
#include <cuload/detail/os/conventions.hpp>

CULOAD_BEGIN_DETAIL

/// How libraries are laid out below a location.
enum class layout {
  skipped,
  directory,  // directly in it
  install,    // as in a toolkit or a conda prefix
  wheels,     // as in site-packages
  ld_cache,
};

struct location {
  source from = source::caller;
  layout shape = layout::skipped;
  std::string path;                            // empty if it was skipped
  std::shared_ptr<const problem> why_skipped;  // null if it was not
  std::size_t step = 0;                        // of the search path
  mutable const listing* cached_entries = nullptr;
  /// The libraries that its wheels list, as far as their RECORDs have been read.
  mutable strings recorded_libraries = {};

  /// Every library asks for these, so they are kept at hand.
  const listing& entries(directory_cache& directories) const {
    if (!cached_entries) cached_entries = &directories.list(path);
    return *cached_entries;
  }
};

/// Locations in search order. A directory counts once for each source and layout.
class location_list {
 public:
  [[nodiscard]] const std::vector<const location*>& all() const { return ordered_; }
  [[nodiscard]] std::size_t size() const { return ordered_.size(); }
  [[nodiscard]] bool is_over_limit() const { return size() > limits::locations; }

  /// The step of the search path that is being expanded, or comes next.
  std::size_t step = 0;

  void add(source from, layout shape, string_view written) {
    // People leave quotes and blanks in variables. A directory that really has them wins.
    string_view path = trim(written, " \t\r\n\"'");
    if (path != written && os::identify(std::string(written))) path = written;
    if (path.empty() || is_over_limit()) return;
    if (path.size() > os::longest_path || path.find('\0') != npos) {
      constexpr std::size_t shown = 40;
      skip(from, problem(problem_kind::bad_directory_name).with_found(path.substr(0, shown)));
      return;
    }
    const std::string absolute = os::absolute(path);
    add_once(os::folded(absolute), {from, shape, absolute, nullptr, step});
  }

  /// Records that a source had nothing to offer.
  CULOAD_COLD void skip(source from, const problem& why) {
    const std::string key = cat({static_cast<int>(why.kind), why.symbol, why.found});
    add_once(key, {from, layout::skipped, "", std::make_shared<const problem>(why), step});
  }

 private:
  void add_once(string_view identity, location added) {
    const char kind[] = {static_cast<char>(added.shape), static_cast<char>(added.from)};
    const std::string key = cat({string_view(kind, sizeof kind), identity});
    const auto [kept, is_new] = by_key_.get(key, std::move(added));
    if (is_new) ordered_.push_back(&kept);
  }

  memo<location> by_key_;
  std::vector<const location*> ordered_;
};

CULOAD_END_DETAIL
