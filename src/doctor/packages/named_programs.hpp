// The programs that a name or a path stands for, as --for takes them.
#pragma once

#include <cuload/detail/components/scan.hpp>

#include <cuload/detail/preload/required_wheels.hpp>

#include "find_programs.hpp"

CULOAD_BEGIN_DETAIL

inline found_programs none_because(const problem& wrong) { return {{}, {}, wrong}; }

/// Whether the wheel has installed the module or package `name`, such as "nvidia.dali".
inline bool provides_module(installed_packages& installed, const distribution& wheel,
                            string_view name) {
  const string_view top = text_before(name, '.');
  const auto is_top = [&](const string& entry) { return module_name_of(entry) == top; };
  if (none_of(installed.contents_of(wheel).top_level, is_top)) return false;
  if (top == name) return true;
  const string path = replaced(name, ".", "/");
  return any_of(recorded_files(installed.search.directories, wheel, path), [&](const auto& row) {
    return starts_with(row.path, path + '/') || starts_with(row.path, path + '.');
  });
}

/// By the name of its distribution, or else by one that is imported. Empty if none is installed.
inline vector<distribution> wheels_named(installed_packages& installed, string_view name) {
  for (const distribution& wheel : installed.visible) {
    if (canonical_name(wheel.name) == canonical_name(name)) return {wheel};
  }
  vector<distribution> providers;
  for (const distribution& wheel : installed.visible) {
    if (provides_module(installed, wheel, name)) providers.push_back(wheel);
  }
  return providers;
}

/// Empty if it is no concern of the doctor's.
inline optional<program> read_any_wheel(installed_packages& installed, const distribution& wheel) {
  if (const catalog::framework_row* row = framework_of(wheel.name))
    return find_framework(installed, *row);
  program user = read_wheel(installed, wheel);
  if (!concerns_gpu(user)) return std::nullopt;
  return user;
}

/// Directly, or by an extra for the GPU.
inline vector<distribution> wheels_required_by(search_context& search, const distribution& wheel) {
  marker_environment environment = environment_of(wheel);
  vector<distribution> wheels;
  for (const requirement& need : requirements_of(search.directories, wheel)) {
    const string extra = extra_in(need.marker);
    environment.extra = is_extra_for_gpu(extra) ? extra : string();
    if (need.applies_in(environment) == answer::no) continue;
    if (auto required = installed_wheel(search, need.name)) wheels.push_back(*required);
  }
  return wheels;
}

/// Those that only its extras ask for, as Transformers' and Keras' do, and that are installed.
inline vector<distribution> optional_frameworks_of(search_context& search,
                                                   const distribution& wheel) {
  vector<distribution> wheels;
  for (const requirement& need : requirements_of(search.directories, wheel)) {
    const optional<distribution> other = installed_wheel(search, need.name);
    if (other && framework_of(need.name)) wheels.push_back(*other);
  }
  return wheels;
}

/// Those that use CUDA.
inline vector<program> programs_among(installed_packages& installed,
                                      const vector<distribution>& wheels) {
  vector<program> found;
  for (const distribution& wheel : wheels) {
    if (is_nvidia_wheel(installed, wheel)) continue;
    optional<program> user = read_any_wheel(installed, wheel);
    const auto is_same = [&](const program& other) { return other.name == user->name; };
    if (user && !user->is_without_cuda && none_of(found, is_same))
      found.push_back(std::move(*user));
  }
  return found;
}

/// A package such as faster-whisper uses CUDA only through those that it requires.
inline vector<program> programs_of_wheel(installed_packages& installed, const distribution& wheel) {
  if (auto user = read_any_wheel(installed, wheel)) return {std::move(*user)};
  // With none of its native files readable, nothing shows that it has no use for CUDA.
  program plain = read_wheel(installed, wheel);
  plain.damage = find_damage(plain);
  if (plain.damage) return {std::move(plain)};

  vector<program> found = programs_among(installed, wheels_required_by(installed.search, wheel));
  const std::size_t required = found.size();
  add_users_of_programs(installed, {plain}, found);
  if (found.size() > required) return {found.back()};
  if (!found.empty()) return found;
  if (optional<program> user = read_by_weak_signs(installed, plain)) return {std::move(*user)};
  found = programs_among(
      installed, required_wheels(installed.search.directories, wheel, installed.sites, string()));
  if (!found.empty()) return found;
  // As llama-cpp-python, whose description says how to build it for CUDA.
  plain.is_without_cuda =
      plain.has_valid_native_file &&
      contains_any(metadata_of(installed.search.directories, wheel), "CUDA cuBLAS");
  if (plain.is_without_cuda) return {std::move(plain)};
  return programs_among(installed, optional_frameworks_of(installed.search, wheel));
}

/// The frameworks and the packages for CUDA that a conda package directly depends on.
inline vector<program> programs_under_conda_package(installed_packages& installed,
                                                    string_view name) {
  search_context& search = installed.search;
  vector<program> found;
  for (const string& prefix : conda_prefixes(search)) {
    for (const conda_record& record : conda_records(search.directories, prefix)) {
      if (record.name != name) continue;
      for (const string_view spec :
           strings_under(search.directories.text(record.path), "depends")) {
        const string_view package = text_before(spec, ' ');
        const catalog::framework_row* row = framework_of(package);
        const optional<program> framework = row ? find_framework(installed, *row) : std::nullopt;
        if (framework && !has_file_of(found, *framework)) found.push_back(*framework);
        add_conda_packages(search, found, package);
      }
    }
  }
  return found;
}

/// For a conda package with no file that uses CUDA. One that is a wheel too has been judged as
/// that.
inline vector<program> programs_for_plain_conda_package(installed_packages& installed,
                                                        string_view name) {
  vector<program> found = programs_under_conda_package(installed, name);
  if (found.empty() && wheels_named(installed, name).empty())
    add_conda_package_without_cuda(installed.search, found, name);
  return found;
}

/// The framework that a file or a directory is part of, if that has CUDA.
inline optional<program> framework_at(installed_packages& installed, const string& path) {
  for (program& user : find_frameworks(installed)) {
    for (const string& root : user.is_without_cuda ? strings{} : user.import_roots) {
      if (!starts_with(path, root + os::separators[0])) continue;
      const string_view relative = trim(string_view(path).substr(root.size()), os::separators);
      const string_view top = relative.substr(0, os::first_separator(relative));
      const catalog::framework_row& row = *user.framework;
      if (framework_of(top) == &row || matches_any(text_before(row.binary, '/'), top))
        return std::move(user);
    }
  }
  return std::nullopt;
}

inline found_programs programs_with_name(installed_packages& installed, const string& name) {
  for (const catalog::framework_row& row : catalog::frameworks) {
    if (row.name != lower(name) && !has_word(row.aliases, lower(name))) continue;
    if (auto user = find_framework(installed, row)) return {{*user}};
  }
  found_programs named;
  const vector<distribution> wheels = wheels_named(installed, name);
  for (const distribution& wheel : wheels) {
    if (named.programs.empty()) named.programs = programs_of_wheel(installed, wheel);
  }
  if (named.programs.empty()) add_conda_packages(installed.search, named.programs, name);
  if (named.programs.empty()) add_conda_build_for_cpu(installed.search, named.programs, name);
  for (const string& site : wheels.empty() ? installed.sites : strings{}) {
    if (named.programs.empty() && installed.search.directories.list(site).has(name))
      named.add(read_unowned_package(installed.search, os::join(site, name)));
  }
  if (named.programs.empty()) named.programs = programs_for_plain_conda_package(installed, name);
  if (!named.programs.empty()) return named;
  if (!wheels.empty())
    return none_because(problem(problem_kind::program_uses_no_cuda).with_found(name));
  strings names;
  for (const program& user : find_programs(installed, find_frameworks(installed)).programs) {
    if (may_load_cuda(user)) names.push_back(user.name);
  }
  return none_because(
      problem(problem_kind::no_such_program)
          .saying("\"{found}\" is no file, no directory, no command and no installed package[. "
                  "These use CUDA: {names}]")
          .with_found(name)
          .with_names(names));
}

inline strings directories_of_nvidia_libraries(snapshot& system, const string& root) {
  native_files natives;
  add_native_files_below(root, natives);
  strings directories;
  for (const string& path : natives.paths) {
    const bool is_stub = os::file_name(os::parent(path)) == "stubs";
    if (!is_stub && is_nvidia_library(system.files.open(path)))
      add_once(directories, os::parent(path));
  }
  return directories;
}

inline bool is_at_or_below(const string& path, const string& directory) {
  return starts_with(path + os::separators[0], directory + os::separators[0]);
}

inline found_programs programs_in_directory(installed_packages& installed,
                                            const string& directory) {
  found_programs named;
  for (const distribution& wheel : installed.visible) {
    if (!named.programs.empty() || is_nvidia_wheel(installed, wheel)) continue;
    const bool is_its_root =
        contains(installed.contents_of(wheel).import_roots, os::parent(directory));
    if (is_its_root && provides_module(installed, wheel, os::file_name(directory)))
      named.programs = programs_of_wheel(installed, wheel);
  }
  if (!named.programs.empty()) return named;

  // A whole site-packages directory, an environment, or a project with one inside.
  const auto is_inside = [&](const string& path) { return is_at_or_below(path, directory); };
  for (program& user : find_programs(installed, find_frameworks(installed)).programs) {
    const auto has_path_inside = [&](const library_file* file) { return is_inside(file->path); };
    if (is_inside(user.site) || (!user.files.empty() && all_of(user.files, has_path_inside)))
      named.programs.push_back(std::move(user));
  }
  const listing& entries = installed.search.directories.list(directory);
  const bool is_for_packages = is_environment(entries) || entries.has_name_ending_with("-info");
  if (!is_for_packages || named.programs.empty()) {
    program loose = read_directory(installed.search, directory);
    if (!has_file_of(named.programs, loose)) named.add(std::move(loose));
  }
  if (!named.programs.empty() && !named.programs.front().damage) return named;
  // The survey of installs says what is wrong with a damaged file of NVIDIA's.
  const strings libraries = directories_of_nvidia_libraries(installed.search, directory);
  const bool has_own_files = any_of(named.programs, [](const program& user) {
    return !user.files.empty() || user.wheel.has_value();
  });
  if (!libraries.empty() && !has_own_files) return {{}, {}, {}, libraries};
  if (!named.programs.empty()) return named;
  return none_because(problem(problem_kind::program_uses_no_cuda).with_found(directory));
}

enum class target_kind { file, script, directory, name };

inline bool is_script(const os::file& opened) {
  char start[2] = {};
  return string_view(start, opened.read(0, start, sizeof start)) == "#!";
}

/// A bare name is a package's unless a file has it, so that "torch" means the same in any
/// directory.
inline target_kind kind_of_target(const string& target) {
  os::file opened;
  const bool exists = !opened.open(target);
  const bool is_bare = !names_a_path(target) && target != "." && target != "..";
  if (exists && opened.type == os::file_type::directory) {
    return is_bare ? target_kind::name : target_kind::directory;
  }
  if (exists && opened.type == os::file_type::regular && is_script(opened))
    return target_kind::script;
  const bool looks_like_file = contains(target, ".so") || matches_any("*.dll *.exe", target);
  const bool is_name = is_bare && !exists && !looks_like_file && !target.empty();
  return is_name && target.find('\0') == npos ? target_kind::name : target_kind::file;
}

/// No program and no error, for a file that is no valid library: a search says what is wrong.
inline found_programs programs_in_file(search_context& search, const string& path) {
  library_file& file = search.files.open(path);
  if (file.error) return {};
  const string frozen = frozen_directory_of(search.directories, file);
  if (frozen.empty()) return {{read_file_as_program(search, file)}};
  program user = read_directory(search, frozen);
  user.name = path;
  if (!has_item(user.files, &file)) user.files.push_back(&file);
  return {{std::move(user)}};
}

/// A script stands for the package that has installed it. conda's often pick one of several builds.
inline found_programs programs_of_script(installed_packages& installed, const string& path,
                                         const string& command) {
  search_context& search = installed.search;
  found_programs named;
  const string owner =
      conda_owner_of(search.directories, conda_prefix_for(search.directories, {path}), path);
  if (!owner.empty()) add_conda_packages(search, named.programs, owner);
  for (const distribution& wheel : installed.visible) {
    const auto is_it = [&](const recorded_file& row) {
      return os::real_path(python_join(wheel.site(), row.path)) == os::real_path(path);
    };
    if (named.programs.empty() &&
        any_of(recorded_files(search.directories, wheel, "bin/" + os::file_name(path)), is_it))
      named.programs = programs_of_wheel(installed, wheel);
  }
  if (named.programs.empty() && !owner.empty())
    named.programs = programs_for_plain_conda_package(installed, owner);
  if (!named.programs.empty()) return named;
  return none_because(problem(problem_kind::no_such_program)
                          .saying("{file} is a script. To see what it loads, run cuload doctor -- "
                                  "{found}, with its arguments")
                          .with_file(path)
                          .with_found(command));
}

inline found_programs programs_for_command(installed_packages& installed, const string& name) {
  search_context& search = installed.search;
  constexpr os::per_platform<string_view> extension = {"", ".exe"};
  const strings commands = programs_on_path(search.directories, name + extension.here());
  if (commands.empty()) return {};
  found_programs named = programs_in_file(search, commands.front());
  return named.programs.empty() ? programs_of_script(installed, commands.front(), name) : named;
}

inline found_programs programs_for(installed_packages& installed, const string& target) {
  search_context& search = installed.search;
  const target_kind kind = kind_of_target(target);
  if (kind != target_kind::name && os::identify(target)) {
    if (auto user = framework_at(installed, os::absolute(target))) return {{std::move(*user)}};
  }
  if (kind == target_kind::directory) return programs_in_directory(installed, os::absolute(target));
  if (kind == target_kind::script)
    return programs_of_script(installed, os::absolute(target), target);
  if (kind == target_kind::file) return programs_in_file(search, os::absolute(target));
  found_programs named = programs_with_name(installed, target);
  if (!named.error) return named;
  if (!search.directories.list(os::absolute(target)).error)
    return programs_in_directory(installed, os::absolute(target));
  if (named.error->kind != problem_kind::no_such_program) return named;
  found_programs command = programs_for_command(installed, target);
  return command.programs.empty() && !command.error ? named : command;
}

/// The prefixes of a directory that is an environment, and of those directly inside it.
inline strings environments_at(const string& path) {
  strings prefixes = {path};
  for (const string_view name : list_with_hidden(path).starting_with("")) {
    const string inner = os::join(path, name);
    if (!only(name, ".") && os::identify(os::join(inner, "pyvenv.cfg"))) prefixes.push_back(inner);
  }
  return prefixes;
}

/// `paths`, and the wheels and the conda prefix around or inside a target that is a path.
inline search_path paths_around(search_path paths, const string& target) {
  if (target.empty() || target.find('\0') != npos || !os::identify(target)) return paths;
  directory_cache directories;
  const string path = os::absolute(target);
  strings sites = {site_packages_above(directories, path)};
  if (!directories.list(path).error) {
    if (directories.list(path).has_name_ending_with(dist_info_suffix)) sites.push_back(path);
    for (const string& prefix : environments_at(path)) {
      sites.append(sites_below(directories, prefix));
    }
    if (is_conda_prefix(directories, path)) paths.append(path);
  }
  // A site that is on the search path keeps its place, which is Python's.
  for (const search_step& step : access::data(paths)) {
    sites.remove_if([&](const string& site) { return site == step.directory; });
  }
  const bool comes_first = kind_of_target(target) != target_kind::name;
  return comes_first ? paths.prepend_site_packages(sites) : paths.append_site_packages(sites);
}

CULOAD_END_DETAIL
