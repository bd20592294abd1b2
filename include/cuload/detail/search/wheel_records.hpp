// Reads the RECORDs of many wheels: those that a framework requires, or all. An environment has
// hundreds, so this is done only once the cheaper ways to find a library have failed.
#pragma once

#include <cuload/detail/packages/required_wheels.hpp>

#include "search_context.hpp"

CULOAD_BEGIN_DETAIL

/// The locations on the whole search path that contain wheels.
inline std::vector<const location*> locations_with_wheels(search_context& search) {
  std::vector<const location*> found;
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    if (!may_have_wheels(*where)) continue;
    if (where->entries(search.directories).has_name_ending_with(dist_info_suffix)) {
      found.push_back(where);
    }
  }
  return found;
}

/// Makes the libraries of every wheel on the search path candidates.
inline void read_every_record(search_context& search) {
  for (const location* where : locations_with_wheels(search)) {
    strings& recorded = where->recorded_libraries;
    for (const distribution& wheel : distributions(search.directories, where->path, "")) {
      const strings paths = libraries_of(search.directories, wheel);
      recorded.insert(recorded.end(), paths.begin(), paths.end());
    }
  }
  search.forget_candidates();
}

/// The wheels that may supply a framework's dependencies: its own and those that it requires, the
/// nearest first. A file that is in no wheel states no requirements, so then any wheel may.
inline std::vector<distribution> supplying_wheels(directory_cache& directories,
                                                  const std::optional<distribution>& own,
                                                  const std::vector<const location*>& locations) {
  strings sites;
  for (const location* where : locations) sites.push_back(where->path);
  if (own) return required_wheels(directories, *own, sites);
  std::vector<distribution> wheels;
  for (const std::string& site : sites) {
    for (distribution& wheel : distributions(directories, site, "")) {
      wheels.push_back(std::move(wheel));
    }
  }
  return wheels;
}

/// Makes the libraries of those wheels candidates, and notes which wheel each is in.
inline void read_supplying_records(search_context& search, framework_wheels& suppliers) {
  directory_cache& directories = search.directories;
  const std::string& framework = search.locations.binary();
  suppliers.own = owner_of(directories, framework);
  if (!suppliers.own) suppliers.own = owner_of(directories, os::real_path(framework));
  const std::vector<const location*> locations = locations_with_wheels(search);
  for (distribution& wheel : supplying_wheels(directories, suppliers.own, locations)) {
    strings paths = libraries_of(directories, wheel);
    const auto site = std::find_if(locations.begin(), locations.end(), [&](const location* where) {
      return os::same_name(where->path, wheel.site());
    });
    if (site == locations.end()) continue;  // the framework's own is not on the search path
    strings& recorded = (*site)->recorded_libraries;
    recorded.insert(recorded.end(), paths.begin(), paths.end());
    suppliers.wheels.push_back({std::move(wheel), std::move(paths)});
  }
  search.forget_candidates();
}

/// Whether a library calls Python, and so loads only in an interpreter.
inline bool imports_from_python(file_cache& files, const library_file& file) {
  const strings& symbols = files.imports(*file.contents, "");
  return std::any_of(symbols.begin(), symbols.end(), [](const std::string& symbol) {
    return starts_with(symbol, "Py") || starts_with(symbol, "_Py");
  });
}

/// Whether cuload is to load a dependency of the framework that the system loader would not find.
/// It is, from a wheel that only carries libraries, such as librmm. The framework's own wheel, and
/// one with extension modules such as torch, load their libraries in their own way on import.
/// Either way, the wheel's copy is a candidate afterwards.
inline bool preloads_from_required_wheel(search_context& search, const library_name& library) {
  if (!search.suppliers) read_supplying_records(search, search.suppliers.emplace());
  const std::optional<distribution>& own = search.suppliers->own;
  for (const wheel_libraries& supplier : search.suppliers->wheels) {
    for (const std::string& path : supplier.paths) {
      if (!is_named_as(path, library)) continue;
      const library_file& file = search.files.open(path);
      if (!file.provides(library.soname)) continue;
      if (own && own->directory == supplier.wheel.directory) return false;
      return !has_extension_modules(search.directories, supplier.wheel) &&
             !imports_from_python(search.files, file);
    }
  }
  return false;
}

CULOAD_END_DETAIL
