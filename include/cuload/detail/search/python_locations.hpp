// The locations that contain wheels.
#pragma once

#include <cuload/detail/catalog/layouts.hpp>
#include <cuload/detail/files/patterns.hpp>
#include <cuload/detail/packages/python_environment.hpp>

#include "module_locations.hpp"

CULOAD_BEGIN_DETAIL

inline void add_site_packages(location_list& locations, const string& site) {
  locations.add(source::site_packages, layout::wheels, site);
  // Some systems put compiled packages under lib64, and NVIDIA's wheels under lib.
  if (contains(site, "/lib64/python")) {
    locations.add(source::site_packages, layout::wheels,
                  replaced(site, "/lib64/python", "/lib/python"));
  }
}

inline bool is_absent(const string& site, string_view path) {
  const arena_scope scratch;
  return os::file().open(python_join(site, path)).kind == os::error::missing;
}

/// Adds `site`, followed by the directories in its `.pth` files. Those may add other sites.
inline void add_site(location_list& locations, directory_cache& directories, source from,
                     const string& site, memo<bool>& is_read, int depth = 0) {
  constexpr std::size_t most_reported = 1000;
  constexpr int deepest = 64;
  locations.add(from, layout::wheels, site);
  if (depth == deepest || !is_read.get(site).added) return;
  for (const string& file : pth_files(directories, site)) {
    const std::string text = directories.text_once(file);
    const vector<pth_entry> entries = pth_lines(text);
    if (entries.size() > limits::locations) return locations.give_up();
    for (const pth_entry& entry : entries) {
      // Python passes over a directory that does not exist. Here that is a location like any other,
      // so that a report shows it, unless the file is too long for anyone to read such a report.
      if (entries.size() > most_reported && is_absent(site, entry.path)) continue;
      const string path = python_join(site, entry.path);
      if (entry.is_site) {
        add_site(locations, directories, from, path, is_read, depth + 1);
      } else {
        locations.add(from, layout::wheels, path);
      }
    }
  }
}

inline void add_sites(location_list& locations, directory_cache& directories, source from,
                      span<string> sites) {
  memo<bool> is_read;
  for (const string& site : sites) add_site(locations, directories, from, site, is_read);
}

inline void add_python_environment(location_list& locations, directory_cache& directories,
                                   const python_environment& environment) {
  add_sites(locations, directories, source::site_packages, environment.sites);
  add_sites(locations, directories, source::site_packages,
            system_sites_of(directories, environment));
}

/// The variables that name an active environment. One that is made inside the other comes first.
inline constexpr string_view python_prefix_variables[] = {"VIRTUAL_ENV", "CONDA_PREFIX"};

/// Empty if the variable is not set.
inline optional<python_environment> environment_named_by(directory_cache& directories,
                                                         string_view variable) {
  const string prefix = os::variable_text(variable);
  if (prefix.empty()) return std::nullopt;
  return read_python_environment(directories, os::absolute(trim(prefix, " \"")));
}

/// Adds the wheels among Bazel's runfiles for `module`.
inline void add_runfiles(location_list& locations, directory_cache& directories,
                         const string& module) {
  constexpr string_view suffix = ".runfiles";
  if (module.empty()) return;
  const std::size_t inside = module.find(cat({suffix, "/"}));
  const string own_runfiles = cat({module.substr(0, inside), suffix});
  for (const string& root :
       {os::variable_text("RUNFILES_DIR"), os::variable_text("TEST_SRCDIR"), own_runfiles}) {
    if (root.empty()) continue;
    for (const string& site :
         expand_patterns(directories, os::absolute(root), catalog::runfiles_layouts)) {
      locations.add(source::site_packages, layout::wheels, site);
    }
  }
}

/// Adds the wheels around the files that are involved: `binary`, this module and the program.
inline void add_wheels_near_modules(location_list& locations, directory_cache& directories,
                                    const string& binary) {
  if (!binary.empty()) {
    add_site_packages(locations, site_packages_above(directories, binary));
    add_site_packages(locations, site_packages_above(directories, os::real_path(binary)));
  }
  if (os::is_privileged()) return;
  const string program = os::executable_path();
  const string own = own_module_path();
  // A program is seldom installed with --target, so the directories above it are not listed.
  add_site_packages(locations, own == program ? named_site_packages_above(own)
                                              : site_packages_above(directories, own));
  for (const string& module : {binary, own, program}) {
    add_runfiles(locations, directories, module);
  }
}

inline void add_site_packages_locations(location_list& locations, directory_cache& directories,
                                        const string& binary) {
  add_wheels_near_modules(locations, directories, binary);
  const string python_path = os::variable_text("PYTHONPATH");
  for (const string_view directory : split(python_path, os::list_separator)) {
    locations.add(source::site_packages, layout::wheels, directory);
  }
  for (const string_view variable : python_prefix_variables) {
    const optional<python_environment> active = environment_named_by(directories, variable);
    if (active) add_python_environment(locations, directories, *active);
  }
  if (locations.size() == 0 || locations.all().back()->from != source::site_packages) {
    locations.skip(source::site_packages, problem(problem_kind::no_site_packages));
  }
}

/// The Python that the search is for: the one that `binary` or this module is installed in, or else
/// the active one. Empty if nothing shows one.
inline optional<python_environment> python_in_use(directory_cache& directories,
                                                  const string& binary) {
  optional<python_environment> around = environment_above(directories, binary);
  if (!around) around = environment_above(directories, own_module_path());
  if (around) return around;
  for (const string_view variable : python_prefix_variables) {
    optional<python_environment> active = environment_named_by(directories, variable);
    // A conda environment may have no Python.
    if (active && (active->venv || !active->sites.empty())) return active;
  }
  return std::nullopt;
}

/// Why Python would leave out the user's site, if it would.
inline maybe_problem check_user_site_is_enabled(const optional<python_environment>& python) {
  constexpr string_view switch_off = "PYTHONNOUSERSITE";
  if (!only(os::variable_text(switch_off), "0")) {
    return problem(problem_kind::variable_forbids).with_symbol(switch_off);
  }
  if (python && python->is_isolated()) {
    return problem(problem_kind::venv_isolated).with_found(python->prefix);
  }
  return {};
}

/// The user's sites, for every version of Python.
inline strings user_sites(directory_cache& directories) {
  string base = os::variable_text("PYTHONUSERBASE");
  if (base.empty()) base = os::python_user_base();
  if (base.empty()) return {};
  return sites_below(directories, os::absolute(trim(base, " \"")));
}

inline bool has_site_packages(const location_list& locations) {
  return any_of(locations.all(), [](const location* where) {
    return where->from == source::site_packages && where->shape == layout::wheels;
  });
}

/// Where nothing shows which Python is in use, the user's sites of all versions count.
inline void add_user_site_locations(location_list& locations, directory_cache& directories,
                                    const string& binary) {
  strings sites = user_sites(directories);
  const bool searches_wheels = has_site_packages(locations);
  optional<python_environment> python;
  if (searches_wheels || !sites.empty()) python = python_in_use(directories, binary);
  if (python) sites = sites_for_version(sites, python->python);

  if (const maybe_problem why_not = check_user_site_is_enabled(python)) {
    locations.skip(source::user_site, *why_not);
  } else if (sites.empty()) {
    locations.skip(source::user_site, problem(problem_kind::no_user_site));
  } else {
    add_sites(locations, directories, source::user_site, sites);
  }
  // Of a virtual environment that is not activated, only the site around the file has been added.
  // The rest is read this late because few searches need it.
  if (searches_wheels && python && python->venv) {
    add_python_environment(locations, directories, *python);
  }
}

CULOAD_END_DETAIL
