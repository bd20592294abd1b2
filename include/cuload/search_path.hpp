#pragma once

#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "detail/base/access.hpp"
#include "detail/base/path_text.hpp"
#include "enums.hpp"

CULOAD_BEGIN
namespace detail {

/// With neither a directory nor an address, a step stands for its source's default locations.
struct search_step {
  source from;
  std::string directory;
  const void* address;         // in the module whose locations these are
  bool may_be_absent = false;  // an entry of a list such as sys.path
};

}  // namespace detail

/// Where to look, in order. A plain value: nothing here fails or touches the file system, and the
/// environment is read when a search runs. An empty directory name is ignored. A search warns of a
/// directory that it cannot use, unless that came in a range such as `sys.path`.
class search_path {
  using path = detail::path_text;
  using list = std::initializer_list<path>;
  template <class Range>
  using if_range = std::enable_if_t<!std::is_convertible_v<const Range&, path>, int>;

 public:
  /// Searches nowhere.
  search_path() = default;

  /// Every source, in the order of the `source` enumeration.
  static search_path defaults() {
    constexpr source sources[] = {source::override,  source::bundle,      source::site_packages,
                                  source::conda,     source::loader_path, source::toolkit,
                                  source::user_site, source::system};
    search_path all;
    all.data_ = std::vector<step>(std::size(sources));
    for (std::size_t i = 0; i < std::size(sources); ++i) all.data_[i].from = sources[i];
    return all;
  }

  /// The directories of the module that contains `address`: its own, those of its RPATH or RUNPATH,
  /// and the site-packages tree that it is in.
  static search_path beside(const void* address) {
    search_path own;
    if (address) own.data_ = {{source::bundle, {}, address}, {source::site_packages, {}, address}};
    return own;
  }
  template <class Function, std::enable_if_t<std::is_function_v<Function>, int> = 0>
  static search_path beside(Function* function) {
    return beside(reinterpret_cast<const void*>(function));
  }

  /// Adds a library directory, or the root of an install, ahead of all but the overrides.
  search_path& prepend(const path& directory) {
    return insert(named(source::caller, {directory}), source::caller);
  }
  search_path& append(const path& directory) { return append(named(source::caller, {directory})); }

  /// Adds all that `other` searches, ahead of all but the overrides.
  search_path& prepend(const search_path& other) { return insert(other, source::caller); }
  search_path& append(const search_path& other) { return insert(other, source::process); }

  /// Adds one directory of wheels, or any range of them such as `sys.path`, ahead of the other
  /// site-packages directories.
  search_path& prepend_site_packages(const path& directory) {
    return prepend_site_packages(list{directory});
  }
  template <class Range, if_range<Range> = 0>
  search_path& prepend_site_packages(const Range& directories) {
    return insert(passed_on(directories), source::site_packages);
  }
  search_path& prepend_site_packages(list directories) {
    return insert(named(source::site_packages, directories), source::site_packages);
  }

  /// The same, but last.
  search_path& append_site_packages(const path& directory) {
    return append_site_packages(list{directory});
  }
  template <class Range, if_range<Range> = 0>
  search_path& append_site_packages(const Range& directories) {
    return append(passed_on(directories));
  }
  search_path& append_site_packages(list directories) {
    return append(named(source::site_packages, directories));
  }

  /// Removes one source.
  search_path& remove(source from) {
    std::vector<step> kept;
    for (step& item : data_) {
      if (item.from != from) kept.push_back(std::move(item));
    }
    data_.swap(kept);
    return *this;
  }

 private:
  friend detail::access;

  using step = detail::search_step;

  template <class Range = list>
  static search_path named(source from, const Range& directories) {
    search_path steps;
    for (const auto& directory : directories) {
      std::string text = path(directory).text;
      if (!text.empty()) steps.data_.push_back({from, std::move(text), nullptr});
    }
    return steps;
  }

  template <class Range>
  static search_path passed_on(const Range& directories) {
    search_path steps = named(source::site_packages, directories);
    for (step& item : steps.data_) item.may_be_absent = true;
    return steps;
  }

  /// Inserts before the first step whose source is `rank` or later.
  search_path& insert(search_path other, source rank) {
    auto at = rank == source::process ? data_.end() : data_.begin();
    while (at != data_.end() && at->from < rank) ++at;
    data_.insert(at, std::make_move_iterator(other.data_.begin()),
                 std::make_move_iterator(other.data_.end()));
    return *this;
  }

  std::vector<step> data_;
};

CULOAD_END
