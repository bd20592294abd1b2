// Search locations: the directories and installs that a search path stands for.
#pragma once

#include <cuload/detail/catalog/entry.hpp>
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
  // These two are not listed among the locations searched. See nested_installs.hpp.
  around_install,  // in the installs that belong to it
  around_toolkit,  // elsewhere in the toolkit whose library directory it is
};

/// Every load looks for the driver, so that search leaves out the locations that cannot have it.
enum class search_scope { everything, driver };

/// What people leave around a path in a variable.
inline constexpr string_view quotes_and_blanks = " \t\r\n\"'";

/// `written` without those, unless a directory really has them.
inline string_view unquoted(string_view written) {
  const string_view path = trim(written, quotes_and_blanks);
  if (path != written && os::identify(written)) return written;
  return path;
}

inline maybe_problem check_directory_name(string_view path) {
  constexpr std::size_t shown = 40;
  if (path.size() <= os::longest_path && path.find('\0') == npos) return {};
  return problem(problem_kind::bad_directory_name).with_found(path.substr(0, shown));
}

/// The variable that names a toolkit or a product's install.
struct install_variable {
  string name;
  string_view libraries;  // if not empty, the only ones that are taken from the install
};

struct location {
  source from = source::caller;
  layout shape = layout::skipped;
  string path;                // empty if it was skipped
  maybe_problem why_skipped;  // null if it was not
  std::size_t step = 0;       // of the search path
  string variable = {};       // that named it, for `source::toolkit`
  string_view only_for = {};  // as install_variable::libraries
  mutable const listing* cached_entries = nullptr;
  /// The libraries that its wheels list, as far as their RECORDs have been read.
  mutable strings recorded_libraries = {};
  mutable optional<span<string>> cached_directories = {};  // for `layout::around_install`

  [[nodiscard]] bool may_supply(const catalog::entry& library) const {
    return only_for.empty() || has_word(only_for, library.name) ||
           has_word(only_for, library.family);
  }

  /// Whether its libraries lie around its path, which is then not their install's.
  [[nodiscard]] bool is_indirect() const {
    return shape == layout::around_install || shape == layout::around_toolkit;
  }

  /// Every library asks for these, so they are kept at hand.
  const listing& entries(directory_cache& directories) const {
    if (!cached_entries) cached_entries = &directories.list(path);
    return *cached_entries;
  }
};

/// Locations in search order. A directory counts once for each source and layout.
class location_list {
 public:
  explicit location_list(search_scope scope = search_scope::everything) : scope_(scope) {}

  [[nodiscard]] const vector<const location*>& all() const { return ordered_; }
  [[nodiscard]] std::size_t size() const { return ordered_.size(); }
  [[nodiscard]] bool is_over_limit() const {
    return has_given_up_ || size() - indirect_count_ > limits::locations;
  }

  /// For a source that is known to have too many, without adding them.
  void give_up() { has_given_up_ = true; }

  /// The step of the search path that is being expanded, or comes next.
  std::size_t step = 0;

  /// An install is followed by a location for the installs that belong to it.
  void add(source from, layout shape, string_view written, const install_variable& named_by = {}) {
    const string_view path = unquoted(written);
    if (path.empty() || is_over_limit()) return;
    if (const maybe_problem wrong = check_directory_name(path)) {
      skip(from, *wrong);
      return;
    }
    location added = {from, shape, os::absolute(path), {}, step};
    added.only_for = named_by.libraries;
    if (shape != layout::install || scope_ == search_scope::driver) {
      add_once(std::move(added));
      return;
    }
    location around = added;
    around.shape = layout::around_install;
    added.variable = named_by.name;
    add_once(std::move(added));
    add_once(std::move(around));
  }

  /// Records that a source had nothing to offer.
  void skip(source from, const problem& why) { add_once({from, layout::skipped, "", why, step}); }

 private:
  static string key_of(const location& where) {
    const char bytes[] = {static_cast<char>(where.shape), static_cast<char>(where.from)};
    const string_view kind(bytes, sizeof bytes);
    if (const maybe_problem why = where.why_skipped) {
      return cat({kind, static_cast<int>(why->kind), why->symbol, why->found});
    }
    return cat({kind, where.only_for, ":", os::folded(where.path)});
  }

  void add_once(location&& added) {
    const auto [kept, is_new] = by_key_.get(key_of(added), std::move(added));
    if (!is_new) return;
    ordered_.push_back(&kept);
    if (kept.is_indirect()) ++indirect_count_;
  }

  search_scope scope_;
  std::size_t indirect_count_ = 0;
  bool has_given_up_ = false;
  memo<location> by_key_;
  vector<const location*> ordered_;
};

CULOAD_END_DETAIL
