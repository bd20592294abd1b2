// A companion is a shared object that a library opens by name, and that must be of the library's
// own release, such as the driver's PTX compiler. There is nothing to choose: it is the one in the
// library's directory. It is preloaded only if the system loader would not open that one.
#pragma once

#include <cuload/detail/formats/ld_cache.hpp>

#include "load_order.hpp"
#include "opened_by_name.hpp"
#include "part_names.hpp"
#include "resolution.hpp"

CULOAD_BEGIN_DETAIL

/// A file beside its opener, and the name that it is opened by.
struct companion {
  string name;
  library_file* file;
};

/// Whether the name that is opened has the release in it, and the row gives only its start.
inline bool is_named_by_release(const catalog::companion_row& row) {
  return ends_with(row.file, "*");
}

/// What the names that the row stands for start with.
inline string_view name_start(const catalog::companion_row& row) { return trim(row.file, "*"); }

/// The version in a name such as libnvidia-nvvm.so.575.57.08. Unknown for libnvidia-nvvm.so.4.
inline version release_in(string_view file_name) {
  const version stated = leading_version(after(file_name, naming::extension));
  return stated[1] < 0 ? version{} : stated;
}

inline version release_in_file_name(const library_file& file) {
  return release_in(os::file_name(file.is_link ? file.real_path() : file.path));
}

/// Whether the system loader will come to the driver's own directory first. Every load has the
/// driver, so this answers from what the search for it has read, and opens no file. It is false
/// whenever that is not enough to be sure.
inline bool is_plainly_in_reach(snapshot& system, const candidate& driver,
                                const catalog::companion_row& row) {
  const library_file& file = *driver.file;
  if (!file.name.entry->is_driver) return false;
  if (driver.is_loaded) return elf_loader::is_default_directory(file.path);
  const bool is_from_cache = driver.found_in && driver.found_in->shape == layout::ld_cache;
  if (!is_from_cache && driver.from != source::loader_path) return false;

  const string name(name_start(row));
  for (const search_list& list : loader_model::search_order(system, {name, file})) {
    if (is_from_cache && list.rule == loader_rule::ld_cache) break;
    directories_in directories(system, list);
    for (string directory = directories.next(); !directory.empty();
         directory = directories.next()) {
      const string path = absolute_in_process(system, directory);
      const bool has_name = system.directories.list(path).has_name_starting_with(name);
      if (path == file.directory()) return has_name;
      if (has_name) return false;
    }
  }
  if (!is_from_cache) return false;
  // ldconfig has read the driver's directory, so a name that the cache lacks is not there.
  const auto cached = find_in_ld_cache(system.ld_cache(), name_start(row), os::cpu.ld_cache);
  return cached.empty() || os::parent(cached.front().path) == file.directory();
}

/// The valid files of `release` in `directory` that the row stands for. One that is opened by its
/// SONAME is found without its link, which containers often lack.
inline vector<companion> companions_in(snapshot& system, const string& directory,
                                       const catalog::companion_row& row, const version& release) {
  const string start =
      is_named_by_release(row) ? string(name_start(row)) : catalog::identify(row.file).base;
  vector<companion> found;
  for (const string_view name : system.directories.list(directory).starting_with(start)) {
    library_file& file = system.files.open(os::join(directory, name));
    if (file.error || are_different(release_in_file_name(file), release)) continue;
    if (file.provides(row.file)) return {{row.file, &file}};
    if (is_named_by_release(row) && release_in(name).known()) {
      found.push_back({name, &file});
    }
  }
  return found;
}

inline vector<companion> own_companions(snapshot& system, library_file& opener,
                                        const catalog::companion_row& row) {
  const version release = facts_of(system, opener).version;
  for (const string& directory : directories_beside(opener)) {
    vector<companion> found = companions_in(system, directory, row, release);
    if (!found.empty()) return found;
  }
  return {};
}

/// The problem, if what the opener will get for the row's name is of another release than itself.
inline maybe_problem check_companion_release(snapshot& system, const candidate& opener,
                                             const catalog::companion_row& row) {
  if (!row.warns_of_other_release) return {};
  const string name(row.file);
  const process_module* loaded = system.loaded_module(name);
  const library_file* file =
      loaded ? &system.file_of(*loaded) : file_opened_by(system, *opener.file, name);
  if (!file) return {};
  const version found = release_in_file_name(*file);
  const version expected = facts_of(system, *opener.file).version;
  if (!are_different(found, expected)) return {};
  return problem_with(*file, problem_kind::companion_of_other_release)
      .with_found(found)
      .with_other_file(opener.file->path)
      .with_expected(expected);
}

/// Whether the opener gets its own file, or a copy of it, with no help.
inline bool is_in_reach(snapshot& system, const candidate& opener, const companion& own) {
  const library_file* file = file_opened_by(system, *opener.file, own.name);
  if (!file || file->error) return false;
  if (file->is_same_file(*own.file)) return true;
  if (are_different(release_in_file_name(*file), release_in_file_name(*own.file))) return false;
  return system.files.look_alike(*file->contents, *own.file->contents);
}

inline planned_file plan_companion(const library_file& file, source from,
                                   std::size_t opener_index) {
  planned_file planned;
  planned.name = file.name;
  planned.info = {file.name.name, file.path, file.name.soname, release_in_file_name(file), from};
  planned.id = file.contents->id;
  planned.is_optional = true;
  planned.needs = vector<std::size_t>{opener_index};
  return planned;
}

inline void add_companions_of_row(snapshot& system, const candidate& opener,
                                  std::size_t opener_index, const catalog::companion_row& row,
                                  resolution& plan) {
  const vector<companion> found = own_companions(system, *opener.file, row);
  if (found.empty() || system.loaded_module(row.file)) {
    if (maybe_problem mix = check_companion_release(system, opener, row)) {
      plan.warnings.push_back(*mix);
    }
    return;
  }
  for (const companion& own : found) {
    if (system.loaded_module(own.name) || is_in_reach(system, opener, own)) continue;
    if (own.file->provides(own.name)) {
      plan.files.push_back(plan_companion(*own.file, opener.from, opener_index));
      continue;
    }
    // The system loader matches a name with a loaded file by its SONAME. The directory is the
    // remedy, so one warning serves for all of the row's files.
    plan.warnings.push_back(problem_with(*own.file, problem_kind::companion_out_of_reach)
                                .with_library(row.library)
                                .with_found(own.file->name.soname)
                                .with_expected(own.file->directory()));
    return;
  }
}

/// Appends the companions that `opener`, which is at `opener_index` in the plan, would miss.
inline void add_companions(snapshot& system, const plan_node& opener, std::size_t opener_index,
                           resolution& plan) {
  constexpr os::per_platform<bool> has_companions = {true, false};  // the rows name no DLL
  library_file& file = opener.file();
  if (!has_companions.here() || !file.contents || was_loaded_by_cuload(system, file)) return;
  for (const auto& row : catalog::companions) {
    if (row.library != file.name.name || is_plainly_in_reach(system, opener.copy(), row)) continue;
    add_companions_of_row(system, opener.copy(), opener_index, row, plan);
  }
}

CULOAD_END_DETAIL
