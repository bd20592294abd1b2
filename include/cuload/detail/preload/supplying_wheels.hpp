// The wheels that may supply a framework's dependencies, whatever their layout.
#pragma once

#include <cuload/detail/search/wheel_records.hpp>

#include "required_wheels.hpp"

CULOAD_BEGIN_DETAIL

struct wheel_libraries {
  distribution wheel;
  strings paths;
};

/// The wheels that may supply the dependencies of a framework.
struct framework_wheels {
  optional<distribution> own;  // the one that contains it
  vector<wheel_libraries> wheels;
};

/// The wheels that may supply a framework's dependencies: its own and those that it requires, the
/// nearest first. A file that is in no wheel states no requirements, so then any wheel may.
inline vector<distribution> supplying_wheels(directory_cache& directories,
                                             const optional<distribution>& own,
                                             const vector<const location*>& locations) {
  strings sites;
  for (const location* where : locations) sites.push_back(where->path);
  if (own) return required_wheels(directories, *own, sites);
  vector<distribution> wheels;
  for (const string& site : sites) {
    for (distribution& wheel : distributions(directories, site, "")) {
      wheels.push_back(wheel);
    }
  }
  return wheels;
}

/// Makes the libraries of those wheels candidates, and notes which wheel each is in.
inline void read_supplying_records(search_context& search, framework_wheels& suppliers) {
  directory_cache& directories = search.directories;
  const string& framework = search.locations.binary();
  suppliers.own = owner_of(directories, framework);
  if (!suppliers.own) suppliers.own = owner_of(directories, os::real_path(framework));
  const vector<const location*> locations = locations_with_wheels(search);
  for (distribution& wheel : supplying_wheels(directories, suppliers.own, locations)) {
    strings paths = libraries_of(directories, wheel);
    auto* site = find_if(
        locations, [&](const location* where) { return os::same_name(where->path, wheel.site()); });
    if (!site) continue;  // the framework's own is not on the search path
    strings& recorded = (*site)->recorded_libraries;
    recorded.append(paths);
    suppliers.wheels.push_back({wheel, std::move(paths)});
  }
  search.forget_candidates();
}

/// Whether a library calls Python, and so loads only in an interpreter.
inline bool imports_from_python(file_cache& files, const library_file& file) {
  const strings& symbols = files.imports(*file.contents, "");
  return any_of(symbols, [](const string& symbol) {
    return starts_with(symbol, "Py") || starts_with(symbol, "_Py");
  });
}

/// Whether cuload is to load a dependency of the framework that the system loader would not find.
/// It is, from a wheel that only carries libraries, such as librmm. The framework's own wheel, and
/// one with extension modules such as torch, load their libraries in their own way on import.
/// Either way, the wheel's copy is a candidate afterwards.
inline bool preloads_from_required_wheel(search_context& search, const framework_wheels& suppliers,
                                         const library_name& library) {
  const optional<distribution>& own = suppliers.own;
  for (const wheel_libraries& supplier : suppliers.wheels) {
    for (const string& path : supplier.paths) {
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
