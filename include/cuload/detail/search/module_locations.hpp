// The locations that go with a program or a library: its bundle.
#pragma once

#include <cuload/detail/files/snapshot.hpp>
#include <cuload/detail/loader_model/elf_search_order.hpp>

#include "location.hpp"

CULOAD_BEGIN_DETAIL

/// The executable or shared library that this copy of cuload is compiled into.
inline string own_module_path() {
  static const char anchor = 0;
  return os::module_path(&anchor);
}

/// Adds the directory of the module at `path`, and those on its RPATH or RUNPATH.
inline void add_module_locations(location_list& locations, snapshot& system, source from,
                                 const string& path, rpath_entries wanted) {
  if (path.empty()) return;
  const auto add_rpath = [&](const library_file& file, string_view origin, rpath_entries entries) {
    for (const string& directory : rpath_directories(system, file, origin, entries)) {
      locations.add(from, layout::directory, directory);
    }
  };
  locations.add(from, layout::directory, os::parent(path));
  const library_file& file = system.files.open(path);
  if (file.error) return;
  add_rpath(file, path, wanted);
  if (!file.is_link || file.real_path() == path) return;
  locations.add(from, layout::directory, os::parent(file.real_path()));
  add_rpath(file, file.real_path(), rpath_entries::from_origin);
}

/// `binary` is the file that libraries are requested for; empty if there is none.
inline void add_bundle_locations(location_list& locations, snapshot& system, const string& binary) {
  const auto add = [&](const string& module) {
    add_module_locations(locations, system, source::bundle, module, rpath_entries::absolute);
  };
  add(binary);
  // Whoever starts a set-uid program through a hard link chooses its directory.
  if (os::is_privileged()) {
    locations.skip(source::bundle, problem(problem_kind::process_privileged));
    return;
  }
  const string program = os::executable_path();
  const string own = own_module_path();
  if (own != program) add(own);
  add(program);
}

CULOAD_END_DETAIL
