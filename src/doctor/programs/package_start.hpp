// Loads the files of a program that the catalog does not know. Nothing says which of them it needs,
// or in which order it loads them, so a failure counts only where the evidence is firm.
#pragma once

#include <cuload/detail/preload/supplying_wheels.hpp>
#include <cuload/detail/preload/unlisted.hpp>

#include "own_preloading.hpp"
#include "read_program.hpp"

CULOAD_BEGIN_DETAIL

/// A library of another wheel, which Python will have imported first; null if there is none.
inline library_file* supplied_by_a_wheel(program_run& run, const problem& wrong) {
  const library_name name = catalog::identify(wrong.library);
  if (!is_absence(wrong) || name.listed() || run.user.site.empty()) return nullptr;
  for (const distribution& wheel : supplying_wheels(run.search.directories, run.user.wheel,
                                                    locations_with_wheels(run.search))) {
    for (const string& path : libraries_of(run.search.directories, wheel)) {
      if (os::same_name(os::file_name(path), name.soname)) return &run.search.files.open(path);
    }
  }
  const candidate copy = find_unlisted(run.search, name);
  return copy.from == source::site_packages ? copy.file : nullptr;
}

/// Another wheel's library is loaded by that wheel's code, after what that code preloads.
inline void preload_for_supplied(program_run& run, library_file& supplied) {
  if (supplied.error) return;
  vector<asked_library> linked;
  for (const library_name& name : supplied.contents->needed) {
    if (name.listed()) linked.push_back({name, true});
  }
  if (linked.empty()) return;
  const program supplier = read_file_as_program(run.search, supplied);
  preload_from_environment(run, surely_preloaded(run.search.directories, supplier, linked));
}

/// Loads a file, after the libraries of other wheels that the system loader would not find for it.
inline load_result load_own_file(program_run& run, library_file& file) {
  if (file.contents->headers.is_program) return run.process.start();
  vector<library_file*> waiting = {&file};
  strings tried;
  for (;;) {
    load_result loaded = run.process.load_path(*waiting.back());
    library_file* supplied = nullptr;
    for (const problem& wrong : loaded.problems) {
      if (!supplied && !contains(tried, wrong.library)) supplied = supplied_by_a_wheel(run, wrong);
      if (supplied) add_once(tried, os::file_name(supplied->path));
    }
    if (supplied && tried.size() < limits::plan) {
      preload_for_supplied(run, *supplied);
      waiting.push_back(supplied);
    } else if (!loaded.root || waiting.size() == 1) {
      return loaded;
    } else {
      for (const library_name& name : loaded.asked) run.ask(name, !name.entry->is_driver);
      waiting.pop_back();
    }
  }
}

/// Files whose names differ only in their numbers are builds of one library, of which one is used.
inline string without_digits(const library_file& file) {
  string_builder name;
  for (const char c : file.path) {
    if (!is_digit(c)) name += c;
  }
  return name.finish();
}

/// Whether the problem may only mean that an optional part is not in use.
inline bool may_be_harmless(const program& user, const problem& wrong) {
  if (user.is_one_file) return false;
  if (is_absence(wrong)) return !sure_pin_on(user, *catalog::identify(wrong.library).entry);
  return !catalog::identify(os::file_name(wrong.cause ? wrong.cause->file : wrong.file)).listed();
}

/// Those for the program's CUDA. One process has one executable, so the largest stands for all.
inline vector<library_file*> files_to_load(const program& user) {
  vector<library_file*> files;
  bool has_executable = false;
  for (library_file* file : user.files) {
    const int cuda = linked_major(*file);
    if (cuda != 0 && cuda != user.cuda) continue;
    if (file->contents->headers.is_program && std::exchange(has_executable, true)) continue;
    files.push_back(file);
  }
  return files;
}

inline void load_own_files(program_run& run) {
  strings loaded_builds;
  vector<std::pair<string, load_result>> failed;
  for (library_file* file : files_to_load(run.user)) {
    const string build = without_digits(*file);
    load_result loaded = load_own_file(run, *file);
    if (loaded.root) {
      loaded_builds.push_back(build);
      run.require(loaded);
    } else {
      failed.push_back({build, std::move(loaded)});
    }
  }
  for (const auto& [build, loaded] : failed) {
    if (contains(loaded_builds, build)) continue;
    const auto is_harmless = [&](const problem& wrong) { return may_be_harmless(run.user, wrong); };
    const bool may_be_optional = !loaded_builds.empty() && all_of(loaded.problems, is_harmless);
    if (may_be_optional) {
      const problem doubt =
          problem(problem_kind::file_may_be_optional)
              .saying("one of its files, which may be optional, does not load: {cause}")
              .with_cause(loaded.problems[0]);
      run.outcome.doubts.push_back(doubt);
    } else {
      run.require(loaded);
    }
  }
}

inline bool uses_a_library(const program_run& run) {
  const vector<predicted_file*>& files = run.process.files();
  return any_of(files, [](const predicted_file* known) {
    const library_name name = identify_renamed(known->file().name);
    return known->is_used && name.listed() && !name.entry->is_driver;
  });
}

/// A name among a file's constants is surely opened only if its package is required too.
inline void open_named_libraries(program_run& run) {
  vector<problem> missed;
  for (library_file* file : files_to_load(run.user)) {
    const predicted_file* opener = run.process.find_mapped(*file);
    if (!opener) continue;
    for (const library_name& name : names_it_may_open(run.search, *file)) {
      if (run.user.cuda != 0 && !catalog::cuda_of(name).has_major(run.user.cuda)) continue;
      const bool is_required = sure_pin_on(run.user, *name.entry) != nullptr;
      run.ask(name, is_required);
      const load_result opened = run.process.open_name(*opener, name.soname);
      is_required ? run.require(opened) : run.use_if_found(opened);
      if (opened.root || is_required) continue;
      missed.push_back(problem_with(*file, problem_kind::may_open_missing_library)
                           .saying("{subject}may open {library} by name, and would not find it")
                           .with_library(name.soname));
    }
  }
  if (!missed.empty() && !uses_a_library(run)) run.outcome.doubts.push_back(missed.front());
}

/// A package with no native code of its own can only load its libraries by path.
inline void load_required_libraries(program_run& run) {
  const auto find = [&](const library_name& name) { return copy_in_environment(run.search, name); };
  for (const pin& held : run.user.pins) {
    if (held.library->never_hinted || !concerns(held, run.user)) continue;
    library_name name = name_to_open(run.search, run.user, *held.library);
    // No copy is there to show the SONAME.
    if (name.soname.empty() && !name.base.empty() && !held.library->follows_cuda) {
      name = with_abi(*held.library, "");
    }
    library_file* file = name.soname.empty() ? nullptr : find(name);
    const bool is_required = held.extra.empty();
    if (!file && (name.soname.empty() || !is_required)) continue;
    run.ask(name, is_required);
    if (file) preload_with_dependencies(run, *file, find);
    run.require(file ? run.process.load_path(*file)
                     : run.process.open_name(*run.process.files().front(), name.soname));
  }
}

/// No installer records an extra. But where all of a large one is there except for one library,
/// that one has probably been removed.
inline maybe_problem check_extra_is_whole(program_run& run, const string& extra) {
  constexpr std::size_t least_installed = 3;
  strings installed;
  strings missing;
  for (const pin& held : run.user.pins) {
    if (held.extra != extra || held.library->never_hinted || !concerns(held, run.user)) continue;
    const library_name name = name_to_open(run.search, run.user, *held.library);
    if (name.base.empty()) continue;
    const bool is_there = !name.soname.empty() && has_valid_copy(run.search, name);
    add_once(is_there ? installed : missing, name.name);
  }
  if (missing.size() != 1 || installed.size() < least_installed) return {};
  return problem(problem_kind::extra_lacks_library)
      .saying(
          "its extra {expected} is installed except for {library:title}, so whatever uses that "
          "will fail")
      .with_library(missing[0])
      .with_expected(extra);
}

inline void check_extras(program_run& run) {
  strings extras;
  for (const pin& held : run.user.pins) {
    if (!held.extra.empty()) add_once(extras, held.extra);
  }
  for (const string& extra : extras) {
    if (maybe_problem doubt = check_extra_is_whole(run, extra))
      run.outcome.doubts.push_back(*doubt);
  }
}

inline void start_package(program_run& run) {
  load_own_files(run);
  run.process.is_starting = false;
  open_named_libraries(run);
  if (!run.user.files.empty()) return;
  load_required_libraries(run);
  check_extras(run);
}

CULOAD_END_DETAIL
