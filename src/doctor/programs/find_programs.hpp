// The programs of an environment that use CUDA, and the one that a name or a path stands for.
#pragma once

#include "read_framework.hpp"
#include "read_program.hpp"

CULOAD_BEGIN_DETAIL

/// Whether a wheel only carries NVIDIA's libraries or tools.
inline bool is_nvidia_wheel(const distribution& wheel) {
  const string name = canonical_name(wheel.name);
  if (starts_with(name, "nvidia-cuda-") || name == toolkit_wheel) return true;
  return std::any_of(std::begin(catalog::libraries), std::end(catalog::libraries),
                     [&](const catalog::entry& library) {
                       return starts_with(name, library.package.view().substr(0, 4)) &&
                              catalog::cuda_of_package(library, name) != 0;
                     });
}

inline bool is_nvidia_conda_package(string_view name) {
  return matches_any(
             "cuda-* cudatoolkit* libcu* libnv* libnpp* nsight-* gds-* cutensor* cusparselt",
             name) ||
         library_of_conda_package(name);
}

/// As for Python, a name means the wheel in the first site that has one.
inline vector<distribution> visible_wheels(search_context& search) {
  vector<distribution> wheels;
  memo<bool> is_seen;
  for (const location* where : locations_with_wheels(search)) {
    for (distribution& wheel : distributions(search.directories, where->path, "")) {
      if (is_seen.get(canonical_name(wheel.name)).added) wheels.push_back(wheel);
    }
  }
  return wheels;
}

/// Empty if it is not installed.
inline optional<program> find_framework(search_context& search, const catalog::framework_row& row,
                                        const vector<distribution>& wheels) {
  for (const string_view pattern : split(row.packages, " ")) {
    for (const distribution& wheel : wheels) {
      if (!matches_any(pattern, canonical_name(wheel.name))) continue;
      return read_framework(search, row, wheel.site(), wheel_in_place(search, row, wheel));
    }
  }
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    if (where->shape != layout::wheels) continue;
    if (expand_patterns(search.directories, where->path, row.binary).empty()) continue;
    return read_framework(search, row, where->path, std::nullopt);
  }
  return std::nullopt;
}

inline vector<program> find_frameworks(search_context& search) {
  const vector<distribution> wheels = visible_wheels(search);
  vector<program> found;
  for (const catalog::framework_row& row : catalog::frameworks) {
    if (auto user = find_framework(search, row, wheels)) found.push_back(std::move(*user));
  }
  return found;
}

/// With a `name`, only the package of that name.
inline void add_conda_packages(search_context& search, vector<program>& found,
                               string_view name = {}) {
  strings prefixes;
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    const bool may_be_prefix = where->from == source::conda || where->from == source::caller;
    if (may_be_prefix && where->shape == layout::install) add_once(prefixes, where->path);
  }
  for (const string& prefix : prefixes) {
    for (const conda_record& record : conda_records(search.directories, prefix)) {
      if (!name.empty() && record.name != name) continue;
      if (is_nvidia_conda_package(record.name) || framework_of(record.name)) continue;
      const auto is_same = [&](const program& other) {
        return other.name == canonical_name(record.name);
      };
      if (any_of(found, is_same)) continue;
      if (auto user = read_conda_package(search, prefix, record)) found.push_back(std::move(*user));
    }
  }
}

/// The frameworks come first.
inline vector<program> find_programs(search_context& search, const vector<program>& frameworks) {
  vector<program> found = frameworks;
  const vector<distribution> wheels = visible_wheels(search);
  // A listing has the last name first.
  for (const distribution* wheel = wheels.end(); wheel != wheels.begin();) {
    --wheel;
    if (is_nvidia_wheel(*wheel) || framework_of(wheel->name)) continue;
    if (auto user = read_wheel(search, *wheel)) found.push_back(std::move(*user));
  }
  add_conda_packages(search, found);
  return found;
}

/// The programs that a target stands for, or why it stands for none.
struct named_programs {
  vector<program> programs;
  maybe_problem error;
};

/// Whether the wheel has installed the module or package `name`, such as "nvidia.dali".
inline bool provides_module(directory_cache& directories, const distribution& wheel,
                            string_view name) {
  const string path = replaced(name, ".", "/");
  for (const recorded_file& row : recorded_files(directories, wheel, path)) {
    if (starts_with(row.path, path + '/') || starts_with(row.path, path + '.')) return true;
  }
  return false;
}

/// By the name of its distribution, or else by one that is imported. Empty if none is installed.
inline vector<distribution> wheels_named(search_context& search, string_view name) {
  vector<distribution> providers;
  const vector<distribution> wheels = visible_wheels(search);
  for (const distribution& wheel : wheels) {
    if (canonical_name(wheel.name) == canonical_name(name)) return {wheel};
  }
  for (const distribution& wheel : wheels) {
    if (provides_module(search.directories, wheel, name)) providers.push_back(wheel);
  }
  return providers;
}

inline optional<program> read_any_wheel(search_context& search, const distribution& wheel) {
  const catalog::framework_row* row = framework_of(wheel.name);
  if (!row) return read_wheel(search, wheel);
  return find_framework(search, *row, visible_wheels(search));
}

/// A package such as faster-whisper uses CUDA only through those that it requires.
inline vector<program> programs_of_wheel(search_context& search, const distribution& wheel) {
  if (auto user = read_any_wheel(search, wheel)) return {std::move(*user)};
  marker_environment environment = environment_of(wheel);
  environment.extra = string();
  vector<program> found;
  for (const requirement& need : requirements_of(search.directories, wheel)) {
    if (need.applies_in(environment) == answer::no) continue;
    const optional<distribution> required = installed_wheel(search, need.name);
    if (!required || is_nvidia_wheel(*required)) continue;
    optional<program> user = read_any_wheel(search, *required);
    const auto is_same = [&](const program& other) { return other.name == user->name; };
    if (!user || user->is_without_cuda || any_of(found, is_same)) continue;
    found.push_back(std::move(*user));
  }
  return found;
}

/// For a package whose files no metadata lists.
inline void add_package_directory(search_context& search, vector<program>& found,
                                  const string& name) {
  for (const location* where : locations_with_wheels(search)) {
    if (!found.empty() || !where->entries(search.directories).has(name)) continue;
    if (auto user = read_directory(search, os::join(where->path, name)))
      found.push_back(std::move(*user));
  }
}

/// The framework that a file or a directory is part of, if that has CUDA.
inline optional<program> framework_at(search_context& search, const string& path) {
  const string site = site_packages_above(search.directories, path);
  if (site.empty()) return std::nullopt;
  const string_view relative = trim(string_view(path).substr(site.size()), os::separators);
  const string_view top = relative.substr(0, os::first_separator(relative));
  for (const catalog::framework_row& row : catalog::frameworks) {
    if (framework_of(top) != &row && !matches_any(text_before(row.binary, '/'), top)) continue;
    optional<program> user = find_framework(search, row, visible_wheels(search));
    if (user && !user->is_without_cuda && user->site == site) return user;
  }
  return std::nullopt;
}

inline named_programs programs_with_name(search_context& search, const string& name) {
  for (const catalog::framework_row& row : catalog::frameworks) {
    if (row.name != lower(name) && !has_word(row.aliases, lower(name))) continue;
    if (auto user = find_framework(search, row, visible_wheels(search))) return {{*user}, {}};
  }
  named_programs named;
  const vector<distribution> wheels = wheels_named(search, name);
  for (const distribution& wheel : wheels) {
    if (named.programs.empty()) named.programs = programs_of_wheel(search, wheel);
  }
  if (named.programs.empty()) add_conda_packages(search, named.programs, name);
  if (named.programs.empty()) add_package_directory(search, named.programs, name);
  if (!named.programs.empty()) return named;
  if (!wheels.empty()) return {{}, problem(problem_kind::program_uses_no_cuda).with_found(name)};
  strings names;
  for (const program& user : find_programs(search, find_frameworks(search))) {
    if (!user.is_without_cuda) names.push_back(user.name);
  }
  return {{},
          problem(problem_kind::no_such_program)
              .saying("\"{found}\" is no file, no directory and no installed package[. These use "
                      "CUDA: {names}]")
              .with_found(name)
              .with_names(names)};
}

inline named_programs programs_in_directory(search_context& search, const string& directory) {
  named_programs named;
  const string site(os::parent(directory));
  for (const distribution& wheel : distributions(search.directories, site, "")) {
    if (!named.programs.empty() || is_nvidia_wheel(wheel)) continue;
    if (!provides_module(search.directories, wheel, os::file_name(directory))) continue;
    named.programs = programs_of_wheel(search, wheel);
  }
  // A whole site-packages directory, or an environment.
  if (named.programs.empty()) {
    for (program& user : find_programs(search, find_frameworks(search))) {
      if (starts_with(user.site + os::separators[0], directory + os::separators[0])) {
        named.programs.push_back(std::move(user));
      }
    }
  }
  if (!named.programs.empty()) return named;
  if (auto user = read_directory(search, directory)) return {{std::move(*user)}, {}};
  return {{}, problem(problem_kind::program_uses_no_cuda).with_found(directory)};
}

enum class target_kind { file, directory, name };

/// A bare name is a package's unless a file has it, so that "torch" means the same in any
/// directory.
inline target_kind kind_of_target(const string& target) {
  os::file opened;
  const bool exists = !opened.open(target);
  const bool is_bare = !names_a_path(target) && target != "." && target != "..";
  if (exists && opened.type == os::file_type::directory) {
    return is_bare ? target_kind::name : target_kind::directory;
  }
  const bool looks_like_file = contains(target, ".so") || matches_any("*.dll *.exe", target);
  const bool is_name = is_bare && !exists && !looks_like_file && !target.empty();
  return is_name && target.find('\0') == npos ? target_kind::name : target_kind::file;
}

/// No program and no error, for a file that is no valid library: a search says what is wrong.
inline named_programs programs_for(search_context& search, const string& target) {
  const target_kind kind = kind_of_target(target);
  if (kind != target_kind::name && os::identify(target)) {
    if (auto user = framework_at(search, os::absolute(target))) return {{std::move(*user)}, {}};
  }
  if (kind == target_kind::directory) return programs_in_directory(search, os::absolute(target));
  if (kind == target_kind::file) {
    library_file& file = search.files.open(os::absolute(target));
    if (file.error) return {};
    return {{read_file_as_program(search, file)}, {}};
  }
  named_programs named = programs_with_name(search, target);
  const bool is_directory_here =
      named.error && !search.directories.list(os::absolute(target)).error;
  return is_directory_here ? programs_in_directory(search, os::absolute(target)) : named;
}

/// `paths`, and the wheels around or inside a target that is a path.
inline search_path paths_around(search_path paths, const string& target) {
  if (target.empty() || target.find('\0') != npos || !os::identify(target)) return paths;
  directory_cache directories;
  const string path = os::absolute(target);
  strings sites = {site_packages_above(directories, path)};
  if (kind_of_target(target) != target_kind::file) {
    if (directories.list(path).has_name_ending_with(dist_info_suffix)) sites.push_back(path);
    for (const string& site : sites_below(directories, path)) sites.push_back(site);
  }
  // A site that is on the search path keeps its place, which is Python's.
  for (const search_step& step : access::data(paths)) {
    sites.remove_if([&](const string& site) { return site == step.directory; });
  }
  const bool comes_first = kind_of_target(target) != target_kind::name;
  return comes_first ? paths.prepend_site_packages(sites) : paths.append_site_packages(sites);
}

CULOAD_END_DETAIL
