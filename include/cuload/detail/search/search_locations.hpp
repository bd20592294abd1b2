// Turns a search path into locations one step at a time, so that a search that ends early never
// touches the later ones.
#pragma once

#include <cuload/search_path.hpp>

#include "python_locations.hpp"
#include "system_locations.hpp"

CULOAD_BEGIN_DETAIL

/// No wheel or toolkit has the real driver or NVML.
constexpr bool may_have_driver(source from) {
  return from == source::override || from == source::caller || from == source::loader_path ||
         from == source::system;
}

/// For a step that names a directory.
inline layout layout_of(const search_step& step) {
  return step.from == source::site_packages ? layout::wheels : layout::install;
}

class search_locations {
 public:
  /// `binary` is the file that libraries are requested for; empty if there is none.
  search_locations(const search_path& paths, snapshot& system, string binary, search_scope scope)
      : steps_(access::data(paths)),
        system_(system),
        directories_(system.directories),
        binary_(binary),
        scope_(scope),
        list_(scope) {}

  /// Null past the last.
  const location* at(std::size_t index) {
    while (index >= list_.size() && list_.step <= steps_.size() && !list_.is_over_limit()) {
      expand_next_step();
    }
    return index < list_.size() ? list_.all()[index] : nullptr;
  }

  /// Those that the search has come to so far.
  [[nodiscard]] const location_list& reached() const { return list_; }

  /// The file that libraries are requested for; empty if there is none.
  [[nodiscard]] const string& binary() const { return binary_; }

  /// Whether the search path has the default locations of this source.
  [[nodiscard]] bool includes(source from) const {
    return any_of(steps_, [&](const search_step& step) {
      return step.from == from && step.directory.empty() && !step.address;
    });
  }

 private:
  void expand_next_step() {
    if (list_.step == steps_.size()) {
      // What a file brings along is part of it, so that comes last on any search path.
      add_module_locations(list_, system_, source::bundle, binary_, rpath_entries::from_origin);
    } else if (scope_ == search_scope::everything || may_have_driver(steps_[list_.step].from)) {
      expand(steps_[list_.step]);
    }
    ++list_.step;
  }

  void expand(const search_step& step) {
    const bool has_wheels = step.from == source::site_packages;
    if (!step.directory.empty()) {
      list_.add(step.from, layout_of(step), step.directory);
    } else if (!step.address) {
      add_defaults(step.from);
    } else if (has_wheels) {
      add_site_packages(list_, site_packages_above(directories_, os::module_path(step.address)));
    } else {
      add_module_locations(list_, system_, step.from, os::module_path(step.address),
                           rpath_entries::absolute);
    }
  }

  void add_defaults(source from) {
    switch (from) {
      case source::override: return add_override_locations(list_);
      case source::bundle: return add_bundle_locations(list_, system_, binary_);
      case source::site_packages: return add_site_packages_locations(list_, directories_, binary_);
      case source::conda: return add_conda_location(list_);
      case source::loader_path: return add_loader_path_locations(list_, system_);
      case source::toolkit: return add_toolkit_locations(list_);
      case source::user_site: return add_user_site_locations(list_, directories_, binary_);
      case source::system: return add_system_locations(list_, directories_, scope_);
      case source::caller:
      case source::process: return;
    }
  }

  const std::vector<search_step>& steps_;
  snapshot& system_;
  directory_cache& directories_;
  string binary_;
  search_scope scope_;
  location_list list_;
};

CULOAD_END_DETAIL
