// The locations that contain wheels.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/files/patterns.hpp>
#include <cuload/detail/packages/site_packages.hpp>

#include "module_locations.hpp"

CULOAD_BEGIN_DETAIL

inline void add_site_packages(location_list& locations, const std::string& site) {
  locations.add(source::site_packages, layout::wheels, site);
  // Some systems put compiled packages under lib64, and NVIDIA's wheels under lib.
  if (contains(site, "/lib64/python")) {
    locations.add(source::site_packages, layout::wheels,
                  replaced(site, "/lib64/python", "/lib/python"));
  }
}

/// Adds the site-packages directories of a virtual environment, a conda prefix or a user's base.
inline void add_python_prefix(location_list& locations, directory_cache& directories, source from,
                              const std::string& prefix) {
  if (prefix.empty()) return;
  const std::string root = os::absolute(trim(prefix, " \""));
  for (const std::string& site : expand_patterns(directories, root, catalog::site_layouts)) {
    locations.add(from, layout::wheels, site);
    for (const std::string& added : pth_directories(directories, site)) {
      locations.add(from, layout::wheels, added);
    }
  }
}

/// Adds the wheels among Bazel's runfiles for `module`.
inline void add_runfiles(location_list& locations, directory_cache& directories,
                         const std::string& module) {
  constexpr string_view suffix = ".runfiles";
  if (module.empty()) return;
  const std::size_t inside = module.find(cat({suffix, "/"}));
  const std::string own_runfiles = cat({module.substr(0, inside), suffix});
  for (const std::string& root :
       {os::variable_text("RUNFILES_DIR"), os::variable_text("TEST_SRCDIR"), own_runfiles}) {
    if (root.empty()) continue;
    for (const std::string& site :
         expand_patterns(directories, os::absolute(root), catalog::runfiles_layouts)) {
      locations.add(source::site_packages, layout::wheels, site);
    }
  }
}

/// Adds the wheels around the files that are involved: `binary`, this module and the program.
inline void add_wheels_near_modules(location_list& locations, directory_cache& directories,
                                    const std::string& binary) {
  if (!binary.empty()) {
    add_site_packages(locations, site_packages_above(directories, binary));
    add_site_packages(locations, site_packages_above(directories, os::real_path(binary)));
  }
  if (os::is_privileged()) return;
  const std::string program = os::executable_path();
  const std::string own = own_module_path();
  // A program is seldom installed with --target, so the directories above it are not listed.
  add_site_packages(locations, own == program ? named_site_packages_above(own)
                                              : site_packages_above(directories, own));
  for (const std::string& module : {binary, own, program}) {
    add_runfiles(locations, directories, module);
  }
}

inline void add_site_packages_locations(location_list& locations, directory_cache& directories,
                                        const std::string& binary) {
  add_wheels_near_modules(locations, directories, binary);
  const std::string python_path = os::variable_text("PYTHONPATH");
  for (const string_view directory : split(python_path, os::list_separator)) {
    locations.add(source::site_packages, layout::wheels, directory);
  }
  for (const string_view variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    add_python_prefix(locations, directories, source::site_packages, os::variable_text(variable));
  }
  if (locations.size() == 0 || locations.all().back()->from != source::site_packages) {
    locations.skip(source::site_packages, problem(problem_kind::no_site_packages));
  }
}

inline void add_user_site_locations(location_list& locations, directory_cache& directories) {
  constexpr string_view switch_off = "PYTHONNOUSERSITE";
  if (!os::variable_text(switch_off).empty()) {
    locations.skip(source::user_site,
                   problem(problem_kind::variable_forbids).with_symbol(switch_off));
    return;
  }
  std::string base = os::variable_text("PYTHONUSERBASE");
  if (base.empty()) base = os::python_user_base();
  const std::size_t size_before = locations.size();
  add_python_prefix(locations, directories, source::user_site, base);
  if (locations.size() == size_before) {
    locations.skip(source::user_site, problem(problem_kind::no_user_site));
  }
}

CULOAD_END_DETAIL
