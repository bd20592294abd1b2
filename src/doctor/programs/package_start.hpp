// Loads the files of a program that the catalog does not know. Nothing says which of them it needs,
// or in which order it loads them, so a failure counts only where the evidence is firm.
#pragma once

#include <cuload/detail/preload/supplying_wheels.hpp>
#include <cuload/detail/preload/unlisted.hpp>
#include <cuload/detail/resolve/resolve.hpp>

#include "alternatives.hpp"
#include "doctor/packages/read_program.hpp"
#include "extensions.hpp"
#include "own_preloading.hpp"

CULOAD_BEGIN_DETAIL

/// A library of another wheel, which Python will have imported first; null if there is none.
inline library_file* supplied_by_a_wheel(program_run& run, const problem& wrong) {
  const library_name name = catalog::identify(wrong.library);
  if (name.listed() || run.user.site.empty()) return nullptr;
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

/// A program that keeps a plug-in's libraries beside it puts that directory on the loader's path,
/// as Ollama does. Null if there is none; an import shows what a Python package does.
inline library_file* supplied_by_launcher(program_run& run, const library_file& plug_in,
                                          const problem& wrong) {
  if (!run.user.site.empty() || run.user.is_one_file) return nullptr;
  library_file& beside = run.search.files.open(os::join(plug_in.directory(), wrong.library));
  if (beside.error) return nullptr;
  run.outcome.doubts.push_back(
      {remark("it works if it puts {file} on {symbol} itself. Otherwise {cause}")
           .with_file(plug_in.directory())
           .with_symbol(os::loader_path_variable)
           .with_cause(wrong)});
  return &beside;
}

/// Loads a file, after the libraries of other wheels that the system loader would not find for it.
inline load_result load_own_file(program_run& run, library_file& file) {
  for (const explained_failure& seen : run.seen_failures) {
    if (seen.file->is_same_file(file)) return seen.result;
  }
  load_result loaded = load_with_help(run, file, [&](const problem& absence) {
    library_file* supplied = supplied_by_a_wheel(run, absence);
    if (supplied) preload_for_supplied(run, *supplied);
    return supplied ? supplied : supplied_by_launcher(run, file, absence);
  });
  if (!loaded.root || loaded.root->was_seen) return loaded;
  if (const maybe_problem undefined = check_symbols_of_extension(run, file))
    return {nullptr, {*undefined}, loaded.asked};
  return loaded;
}

/// Whether the problem may only mean that an optional part is not in use.
inline bool may_be_harmless(snapshot& system, const program& user, const problem& wrong) {
  if (user.is_one_file || framework_at_odds(system, wrong)) return false;
  if (!is_absence(wrong))
    return !catalog::identify(os::file_name(wrong.cause ? wrong.cause->file : wrong.file)).listed();
  const library_name name = catalog::identify(wrong.library);
  const auto is_on_it = [&](const pin& held) { return is_pin_on(held, *name.entry); };
  const bool is_for_an_extra = any_of(user.pins, is_on_it);
  return !sure_pin_on(user, *name.entry) && (is_for_an_extra || !is_core_library(name));
}

inline bool lacks_only_other_libraries(const vector<problem>& problems) {
  return all_of(problems, [](const problem& wrong) {
    return is_absence(wrong) && !catalog::identify(wrong.library).listed() &&
           !framework_with_library(wrong.library);
  });
}

/// The libraries for the program's CUDA.
inline vector<library_file*> libraries_to_load(const program& user) {
  vector<library_file*> files = user.files;
  files.remove_if([&](const library_file* file) {
    const int cuda = linked_major(*file);
    return is_executable(file) || (cuda != 0 && cuda != user.cuda);
  });
  return files;
}

/// As DGL has an adapter for each release of PyTorch, and does without if none is for this one.
/// Returns whether the file is such a build, and has then said so.
inline bool excuse_build_for_other_framework(program_run& run, const library_file& file,
                                             const alternatives& builds) {
  const catalog::framework_row* row = file.error ? nullptr : framework_linked_by(file);
  const auto is_for_other_release = [&](const library_file& other) {
    return differ_in_target(file.path, other.path) && linked_major(file) == linked_major(other);
  };
  const bool is_not_why_import_ended =
      run.seen && (run.seen->has_imported() || has_ended_for_lack_of(*run.seen, /*driver=*/false));
  if (!row || !is_not_why_import_ended || !builds.any_to(file, is_for_other_release)) return false;
  add_once(run.outcome.warnings,
           remark("none of its builds in {file} is for this {library}. Its import does without")
               .with_file(file.directory())
               .with_library(row->name));
  return true;
}

/// Says what follows from a file that does not load, where others of the program do.
inline void weigh_failure(program_run& run, const library_file& file, const load_result& failed,
                          const alternatives& builds) {
  const auto is_for_other_release = [&](const library_file& other) {
    return need_two_releases_of_a_library(file, other);
  };
  const auto is_harmless = [&](const problem& wrong) {
    return may_be_harmless(run.search, run.user, wrong);
  };
  // A package with a file for each release of a library expects that library to be absent too.
  if (lacks_only_other_libraries(failed.problems) && builds.any_to(file, is_for_other_release)) {
    add_once(run.outcome.notes, failed.problems.front());
  } else if (all_of(failed.problems, is_harmless)) {
    run.outcome.doubts.push_back(
        {remark("one of its files, which may be optional, does not load: {cause}")
             .with_cause(failed.problems.front())});
  } else {
    run.require(failed);
  }
}

/// `has_loaded` if one of the program's executables has started.
inline void load_own_files(program_run& run, const vector<library_file*>& files, bool has_loaded) {
  vector<library_file*> working;
  vector<explained_failure> failures;
  for (library_file* file : files) {
    load_result loaded = load_own_file(run, *file);
    if (loaded.root || loaded.problems.empty()) {
      has_loaded = true;
      working.push_back(file);
      run.require(loaded);
    } else {
      failures.push_back({file, std::move(loaded)});
    }
  }
  if (failures.empty()) return;
  const alternatives loaded_builds(working);
  const bool has_other_use =
      has_loaded || (run.seen && has_ended_for_lack_of(*run.seen, /*driver=*/false));
  const alternatives builds(has_other_use ? run.user.files : vector<library_file*>{});
  for (const auto& [file, failed] : failures) {
    if (loaded_builds.has_one_to(*file) || excuse_build_for_other_framework(run, *file, builds))
      continue;
    has_loaded ? weigh_failure(run, *file, failed, builds) : run.require(failed);
  }
}

/// The work on the GPU does not depend on these, and a package often does without one. An import
/// that fails for such a file is a problem in its own right.
inline void load_cpu_extensions(program_run& run) {
  vector<library_file*> working;
  vector<explained_failure> failures;
  for (library_file* file : run.user.cpu_extensions) {
    load_result loaded = load_own_file(run, *file);
    if (loaded.problems.empty()) working.push_back(file);
    if (!loaded.problems.empty()) failures.push_back({file, std::move(loaded)});
  }
  const alternatives loaded_builds(working);
  const alternatives builds(run.user.cpu_extensions);
  for (const auto& [file, loaded] : failures) {
    if (loaded_builds.has_one_to(*file) || excuse_build_for_other_framework(run, *file, builds))
      continue;
    const problem& wrong = loaded.problems.front();
    if (lacks_only_other_libraries(loaded.problems)) {
      add_once(run.outcome.notes, wrong);
    } else if (run.seen && run.seen->has_imported()) {
      add_once(run.outcome.warnings, wrong);
    } else {
      run.outcome.doubts.push_back({wrong});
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

/// Loads what cuload's own search would choose for a module that has it inside.
inline void preload_as_cuload_would(program_run& run, const library_name& name) {
  const process_view view = run.search.process;
  const resolution plan = resolve_query(run.paths, {{query_item{name.soname}}}, view);
  for (const planned_file& file : plan.files) {
    if (!file.name.entry->is_driver) run.preload(run.search.files.open(file.info.path));
  }
}

/// An extra's pin says which release a file opens, where the file builds the name at run time. That
/// matters if another major has been installed in its place.
inline vector<library_name> names_pinned_for(program_run& run, const library_file& file) {
  vector<library_name> names;
  for (const pin& held : run.user.pins) {
    const optional<distribution> wheel = installed_wheel(run.search, held.package);
    const version least = lower_bound_of(held.versions);
    if (!wheel || !concerns(held, run.user) || !held.library->has_version || !least.known())
      continue;
    if (leading_version(wheel->release)[0] == least[0] || may_meet(wheel->release, held.versions))
      continue;
    const auto leads_there = [&](string_view entry) {
      return contains(entry, held.library->wheel);
    };
    if (any_of(file.contents->rpath, leads_there) ||
        has_in_constants(run.search.files, file, held.library->stem)) {
      names.push_back(name_to_open(run.search, run.user, *held.library));
    }
  }
  return names;
}

/// As hashcat, which has a SONAME that never existed beside the name that works.
inline bool opens_by_link_name(program_run& run, const predicted_file& opener,
                               const library_name& name) {
  const string link = catalog::named(*name.entry).base;
  if (!naming::has_versioned_file_names ||
      !has_in_constants(run.search.files, opener.file(),
                        string_view(link.c_str(), link.size() + 1)))
    return false;
  const load_result opened = run.process.open_name(opener, link);
  if (opened.root) run.use_if_found(opened);
  return opened.root != nullptr;
}

inline doubt doubt_about_name(program_run& run, const library_file& file,
                              const library_name& name) {
  if (has_valid_copy(run.search, name) || has_valid_copy(run.search, catalog::named(*name.entry))) {
    return {remark("{subject}may open {library} by name, and would not find it")
                .with_file(file.path)
                .with_library(name.soname)};
  }
  return {remark("{subject}may open {library:title} by name, and none is installed")
              .with_file(file.path)
              .with_library(name.name),
          fix(fix_action::install_if_used, {name.name})};
}

/// A name among a file's constants is surely opened only if its package is required too. Where the
/// wheel of a library for one special task is installed, the file may find that by a path.
inline bool must_open(program_run& run, const library_name& name) {
  return sure_pin_on(run.user, *name.entry) &&
         (is_core_library(name) || !copy_in_environment(run.search, name));
}

inline vector<library_name> names_for_cuda(vector<library_name> names, int cuda) {
  names.remove_if([&](const library_name& name) {
    return cuda != 0 && !catalog::cuda_of(name).has_major(cuda);
  });
  return names;
}

/// As a file that takes cuDNN 8 or 9. The name that it would find counts, or else one that is
/// installed.
inline bool has_likelier_name(program_run& run, const library_file& file, const library_name& name,
                              const vector<library_name>& names) {
  const auto likelihood = [&](const library_name& one) {
    if (run.process.find_mapped(one.soname) || search_by_name(run.search, file, one.soname).file)
      return 2;
    return has_valid_copy(run.search, one) ? 1 : 0;
  };
  return any_of(names, [&](const library_name& other) {
    return other.name == name.name && other.soname != name.soname &&
           likelihood(other) > likelihood(name);
  });
}

/// As hashcat. A file that is named is meant to use CUDA, and this one has no other kernels to run.
inline bool compiles_all_kernels(program_run& run, const library_file& file,
                                 const vector<library_name>& names) {
  const auto is_for_compiling = [](const library_name& name) {
    return has_word("nvrtc nvjitlink", name.name);
  };
  return run.user.is_one_file && all_of(names, is_for_compiling) && !uses_a_library(run) &&
         !has_kernels(run.search.files, file);
}

/// cuDNN's front end opens the runtime of each major, and refuses to work if it gets two.
inline void check_opens_one_runtime(program_run& run, const predicted_file& opener,
                                    const vector<library_name>& names) {
  vector<library_file*> runtimes;
  for (const library_name& name : names) {
    if (name.entry != &catalog::runtime()) continue;
    const predicted_file* mapped = run.process.find_mapped(name.soname);
    library_file* file =
        mapped ? mapped->entry.file : search_by_name(run.search, opener.file(), name.soname).file;
    if (file) runtimes.insert(copy_in_environment(run.search, name) ? runtimes.size() : 0, file);
  }
  if (runtimes.size() < 2 ||
      !has_in_constants(run.search.files, opener.file(), "Multiple libcudart"))
    return;
  run.use_if_found(run.process.open_name(opener, runtimes.front()->name.soname));
  run.outcome.problems.push_back(
      problem_with(*runtimes.front(), problem_kind::program_has_other_cuda)
          .saying("it refuses to work where it can open two CUDA runtimes, and finds {file} beside "
                  "{other_file}")
          .with_other_file(runtimes.back()->path));
}

inline void open_named_libraries(program_run& run, const vector<library_file*>& files) {
  vector<doubt> missed;
  for (library_file* file : files) {
    const predicted_file* opener = run.process.find_mapped(*file);
    if (!opener) continue;
    const vector<library_name> of_any_cuda = names_it_may_open(run.search, *file);
    const vector<library_name> names = names_for_cuda(of_any_cuda, run.user.cuda);
    const bool has_cuload = !names.empty() && has_cuload_inside(run.search.files, *file);
    for (const library_name& name : names) {
      if (has_likelier_name(run, *file, name, names)) continue;
      const bool is_pinned = sure_pin_on(run.user, *name.entry) != nullptr;
      const bool is_required = must_open(run, name);
      run.ask(name, is_pinned);
      if (has_cuload) preload_as_cuload_would(run, name);
      const load_result opened = run.process.open_name(*opener, name.soname);
      is_required ? run.require(opened) : run.use_if_found(opened);
      if (opened.root || is_required || opens_by_link_name(run, *opener, name)) continue;
      if (name.entry == &catalog::nvrtc() && compiles_all_kernels(run, *file, names)) {
        const string link = catalog::named(*name.entry).base;
        run.require(catalog::cuda_of(name).unbounded() ? run.process.open_name(*opener, link)
                                                       : opened);
        continue;
      }
      (is_pinned ? run.outcome.doubts : missed).push_back(doubt_about_name(run, *file, name));
    }
    check_opens_one_runtime(run, *opener, of_any_cuda);
    for (const library_name& name : names_pinned_for(run, *file)) {
      if (name.soname.empty()) continue;
      run.ask(name, true);
      run.require(run.process.open_name(*opener, name.soname));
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
    // Another package may have brought its own CUDA's copy, for an extra that nobody asked for.
    const bool is_another_s =
        file && !is_core_library(name) &&
        canonical_name(facts_of(run.search, *file).origin.name) != held.package;
    if (!is_required && is_another_s) continue;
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
  return remark(
             "its extra {expected} is installed except for {library:title}, so whatever uses "
             "that will fail")
      .with_library(missing[0])
      .with_expected(extra);
}

inline void check_extras(program_run& run) {
  strings extras;
  for (const pin& held : run.user.pins) {
    if (!held.extra.empty()) add_once(extras, held.extra);
  }
  for (const string& extra : extras) {
    if (maybe_problem gap = check_extra_is_whole(run, extra)) run.outcome.doubts.push_back({*gap});
  }
}

/// `files` are those of the program that this process is to have. Its executable may be among them.
inline void start_package(program_run& run, vector<library_file*> files) {
  const vector<library_file*> openers = files;
  const bool has_executable = any_of(files, is_executable);
  if (has_executable) run.require(run.process.start());
  files.remove_if(is_executable);
  load_own_files(run, files, has_executable && run.process.start().root);
  load_cpu_extensions(run);
  run.process.is_starting = false;
  open_named_libraries(run, openers);
  if (!run.user.files.empty()) return;
  load_required_libraries(run);
  check_extras(run);
}

CULOAD_END_DETAIL
