// The locations that go with a program or a library: its bundle.
#pragma once

#include <cuload/detail/formats/native.hpp>
#include <cuload/detail/linker/rpath.hpp>

#include "location.hpp"

CULOAD_BEGIN_DETAIL

/// The executable or shared library that this copy of cuload is compiled into.
inline std::string own_module_path() {
  static const char anchor = 0;
  return os::module_path(&anchor);
}

/// Adds the directory of the module at `path`, and those on its RPATH or RUNPATH.
inline void add_module_locations(location_list& locations, source from, const std::string& path,
                                 rpath_entries wanted) {
  if (path.empty()) return;
  locations.add(from, layout::directory, os::parent(path));
  os::file opened;
  if (opened.open(path) || opened.type != os::file_type::regular) return;
  const std::string target = opened.is_link ? os::real_path(path) : path;
  reader in(path, opened);
  image headers;
  if (read_image(in, headers)) return;
  for (const std::string& directory : rpath_directories(headers, path, wanted)) {
    locations.add(from, layout::directory, directory);
  }
  if (target == path) return;
  locations.add(from, layout::directory, os::parent(target));
  for (const std::string& directory :
       rpath_directories(headers, target, rpath_entries::from_origin)) {
    locations.add(from, layout::directory, directory);
  }
}

/// `binary` is the file that libraries are requested for; empty if there is none.
inline void add_bundle_locations(location_list& locations, const std::string& binary) {
  add_module_locations(locations, source::bundle, binary, rpath_entries::all);
  // Whoever starts a set-uid program through a hard link chooses its directory.
  if (os::is_privileged()) {
    locations.skip(source::bundle, problem(problem_kind::process_privileged));
    return;
  }
  const std::string program = os::executable_path();
  const std::string own = own_module_path();
  if (own != program) add_module_locations(locations, source::bundle, own, rpath_entries::all);
  add_module_locations(locations, source::bundle, program, rpath_entries::all);
}

CULOAD_END_DETAIL
