// The copies of a component: in the installs that search locations stand for, and on PATH.
#pragma once

#include <cuload/detail/search/search_context.hpp>

#include "facts.hpp"

CULOAD_BEGIN_DETAIL

using install_roots = vector<install_root>;

inline void add_wheel_roots(directory_cache& directories, const string& site, source from,
                            install_roots& roots) {
  for (string& root : expand_patterns(directories, site, catalog::wheel_roots)) {
    roots.push_back({root, site, from});
  }
}

inline void add_root(directory_cache& directories, string_view path, source from,
                     install_roots& roots) {
  if (path.empty()) return;
  // CUDA_HOME may name a wheel's nvidia/cu13.
  const bool may_be_in_wheel = contains(path, "nvidia") || !named_site_packages_above(path).empty();
  string site = may_be_in_wheel ? site_packages_above(directories, os::join(path, "*")) : "";
  roots.push_back({path, site, from});
}

inline install_roots roots_of(directory_cache& directories, const location& where) {
  install_roots roots;
  if (where.shape == layout::install) add_root(directories, where.path, where.from, roots);
  const bool names_a_site =
      where.shape == layout::install && where.entries(directories).has("nvidia");
  if (where.shape == layout::wheels || names_a_site) {
    add_wheel_roots(directories, where.path, where.from, roots);
  } else if (where.shape == layout::around_install) {
    for (const string& nested : installs_around(directories, where.path)) {
      roots.push_back({nested, "", where.from});
    }
  } else if (where.shape == layout::install || where.shape == layout::directory) {
    // Either may be a library directory.
    add_root(directories, catalog::toolkit_root_above(where.path), where.from, roots);
  }
  return roots;
}

/// The install of a library: all of its site-packages directory, or its toolkit with what is nested
/// in that or belongs to the same HPC SDK.
inline install_roots roots_around(directory_cache& directories, const found_library& library) {
  install_roots roots;
  const catalog::entry* listed = catalog::find(library.name);
  const string site = listed ? site_packages_by_layout(library.path, *listed) : "";
  if (!site.empty()) add_wheel_roots(directories, site, library.source, roots);
  for (const string& path : {library.path, os::real_path(library.path)}) {
    const string_view root = catalog::toolkit_root_above(os::parent(path));
    add_root(directories, root, library.source, roots);
    // NVVM has a library directory of its own, one level down.
    if (!root.empty() && os::same_name(os::file_name(root), library.name)) {
      add_root(directories, os::parent(root), library.source, roots);
    }
  }
  return roots;
}

/// The files that a shell could run under that name, in its order.
inline strings programs_on_path(directory_cache& directories, const string& file) {
  const string path = os::variable_text("PATH");
  strings programs;
  for (const string_view entry : split(path, os::list_separator)) {
    const string directory(unquoted(entry));
    if (os::is_absolute(directory) && directories.list(directory).has(file)) {
      add_once(programs, os::join(directory, file));
    }
  }
  return programs;
}

/// The installs of the component itself, if it is a tool on PATH, and of each nvcc there.
inline install_roots roots_on_path(directory_cache& directories, const component& wanted) {
  strings programs =
      programs_on_path(directories, catalog::parse_component(catalog::compiler_driver)->file);
  if (wanted.row.kind == file_kind::tool) {
    strings own = programs_on_path(directories, wanted.file);
    own.append(programs);
    programs = std::move(own);
  }
  install_roots roots;
  for (const string& program : programs) {
    for (const string& path : {program, os::real_path(program)}) {
      const string_view directory = os::parent(path);
      const bool is_in_bin = os::same_name(os::file_name(directory), "bin");
      add_root(directories, is_in_bin ? os::parent(directory) : directory, source::toolkit, roots);
    }
  }
  return roots;
}

/// Whether a name such as "cuda/std/version" is there. It may be a broken file.
inline bool has_entry(directory_cache& directories, string directory, string_view name) {
  for (const string_view part : split(name, "/")) {
    const listing& entries = directories.list(directory);
    directory = os::join(directory, part);
    if (entries.is_unlistable() ? !os::identify(directory) : !entries.has(part)) return false;
  }
  return true;
}

/// Offers the copies of one component, each once: first those in `nearby`, then the search path's.
class component_cursor {
 public:
  component_cursor(search_context& search, const component& wanted, install_roots nearby)
      : search_(search), wanted_(wanted), roots_(std::move(nearby)) {}

  /// Empty past the last.
  optional<component_file> next() {
    while (next_copy_ == copies_.size()) {
      if (next_root_ < roots_.size()) {
        scan(roots_[next_root_++]);
      } else if (!add_next_roots()) {
        return std::nullopt;
      }
    }
    component_file copy = copies_[next_copy_++];
    read_component_facts(search_.directories, wanted_, copy);
    return copy;
  }

 private:
  void scan(const install_root& root) {
    directory_cache& directories = search_.directories;
    for (const string& directory : directories_of_kind(directories, root.path, wanted_.row.kind)) {
      if (!has_entry(directories, directory, wanted_.file)) continue;
      const string path = os::join(directory, wanted_.file);
      const bool is_directory = !directories.list(path).error;  // as a toolkit's compute-sanitizer
      if (!is_directory && seen_.get(os::real_path(path)).added)
        copies_.push_back({path, directory, root});
    }
  }

  /// PATH ranks with the variables that name a toolkit, after them. False past the last location.
  bool add_next_roots() {
    const location* where = search_.locations.at(next_location_);
    const bool is_past_toolkits =
        !where || where->from == source::user_site || where->from == source::system;
    install_roots added;
    if (is_past_toolkits && !has_searched_path_ && search_.locations.includes(source::toolkit)) {
      has_searched_path_ = true;
      added = roots_on_path(search_.directories, wanted_);
    } else if (where) {
      ++next_location_;
      if (where->may_supply(*wanted_.library)) added = roots_of(search_.directories, *where);
    } else {
      return false;
    }
    roots_ = std::move(added);
    next_root_ = 0;
    return true;
  }

  search_context& search_;
  const component& wanted_;
  install_roots roots_;
  std::size_t next_root_ = 0;
  std::size_t next_location_ = 0;
  bool has_searched_path_ = false;
  vector<component_file> copies_;
  std::size_t next_copy_ = 0;
  memo<bool> seen_;  // by real path
};

CULOAD_END_DETAIL
