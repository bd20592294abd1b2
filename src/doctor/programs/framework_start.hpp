// Follows the steps in a framework's row of the catalog.
#pragma once

#include "doctor/packages/frameworks.hpp"
#include "helped_load.hpp"
#include "name_to_open.hpp"
#include "outcome.hpp"

CULOAD_BEGIN_DETAIL

/// The file in `directory` of the library's newest release, under its SONAME if it has several
/// names. Null if there is none.
inline library_file* versioned_file(snapshot& system, const string& directory,
                                    const catalog::entry& library) {
  const string base = catalog::named(library).base;
  library_file* found = nullptr;
  for (const string_view name : system.directories.list(directory).starting_with(base + '.')) {
    if (!catalog::suffix_of(name, base) || (found && !found->provides(name))) continue;
    found = &system.files.open(os::join(directory, name));
  }
  return found;
}

/// PyTorch takes the first match of a glob, even where that is another CUDA's file.
inline void preload_first_match(program_run& run, const catalog::entry& library) {
  const string directories[] = {cat({"nvidia/", library.wheel, "/lib"}),
                                cat({"nvidia/cu", run.user.cuda, "/lib"}),
                                cat({library.wheel, "/lib"})};
  for (const string& site : python_sites(run.search)) {
    for (const string& directory : directories) {
      library_file* file = versioned_file(run.search, os::join(site, directory), library);
      if (file) return run.preload(*file);
    }
  }
}

/// The directories of the Python package `nvidia`. One with an __init__.py hides all the others.
inline strings nvidia_package_path(search_context& search) {
  strings path;
  for (const string& site : python_sites(search)) {
    const string directory = os::join(site, "nvidia");
    const listing& entries = search.directories.list(directory);
    if (entries.has("__init__.py")) return {directory};
    if (!entries.error) path.push_back(directory);
  }
  return path;
}

/// JAX imports each package of NVIDIA's that may have the library, the older CUDA's first.
inline void preload_from_packages(program_run& run, const catalog::entry& library) {
  const strings path = nvidia_package_path(run.search);
  const string packages[] = {library.wheel, cat({"cu", catalog::unsuffixed_wheels_from})};
  for (const string& package : packages) {
    const auto has_package = [&](const string& directory) {
      return run.search.directories.list(directory).has(package);
    };
    auto* first = find_if(path, has_package);
    if (!first) continue;
    library_file* file = versioned_file(run.search, os::join(*first, package + "/lib"), library);
    if (file) run.preload(*file);
  }
}

/// Loads a file by path, after the copies that `find` gives of the libraries that it needs.
template <class Find>
void preload_with_dependencies(program_run& run, library_file& root, Find find) {
  vector<library_file*> order = {&root};
  for (std::size_t next = 0; next < order.size() && next < limits::plan; ++next) {
    if (order[next]->error) continue;
    for (const library_name& needed : order[next]->contents->needed) {
      if (!needed.listed() || run.process.find_mapped(needed.soname)) continue;
      if (library_file* file = find(needed)) order.push_back(file);
    }
  }
  for (; !order.empty(); order.pop_back()) run.preload(*order.back());
}

/// cuda-pathfinder takes the wheel of the newest CUDA, whichever its caller was built for.
inline library_name name_for_pathfinder(program_run& run, const catalog::entry& library) {
  for (int cuda = catalog::newest_cuda; cuda > run.user.cuda && run.user.cuda != 0; --cuda) {
    const strings abis = catalog::suffixes(library, cuda_range::of_major(cuda));
    if (abis.empty()) continue;
    library_name name = likeliest_name(run.search, library, abis);
    if (first_copy_from(run.search, name, {source::site_packages, source::user_site})) return name;
  }
  return name_to_open(run.search, run.user, library);
}

/// NVIDIA's cuda-pathfinder searches wheels and conda, then the system loader, then CUDA_HOME.
inline void preload_with_pathfinder(program_run& run, const catalog::entry& library, bool is_used) {
  const auto find = [&](const library_name& name) -> library_file* {
    if (library_file* file = copy_in_environment(run.search, name)) return file;
    const library_file& program = run.process.files().front()->file();
    if (loader_model::find(run.search, {name.soname, program, {}})) return nullptr;
    return first_copy_from(run.search, name, {source::toolkit});
  };
  const library_name name = name_for_pathfinder(run, library);
  if (name.soname.empty()) return;
  if (predicted_file* mapped = run.process.find_mapped(name.soname)) {
    if (is_used) mark_used(*mapped);
    return;
  }
  library_file* file = find(name);
  if (!file) return;
  preload_with_dependencies(run, *file, find);
  if (predicted_file* mapped = is_used ? run.process.find_mapped(*file) : nullptr)
    mark_used(*mapped);
  for (const string& soname : file->error ? strings{} : part_sonames(run.search, *file)) {
    const library_name part = catalog::identify(soname);
    library_file* beside =
        part.entry->named_by_minor ? find_beside(run.search, *file, part) : nullptr;
    if (beside) run.preload(*beside);
  }
}

/// The directories that a row's `dll_directories` stand for. There are none but on Windows.
inline strings dll_directories_of(const program& user) {
  constexpr os::per_platform<bool> has_dlls = {false, true};
  strings directories;
  for (const string_view entry :
       split(has_dlls.here() ? user.framework->dll_directories : "", " ")) {
    if (!starts_with(entry, "%")) {
      for (const string& root : user.import_roots) directories.push_back(os::join(root, entry));
      continue;
    }
    const string_view variable = text_before(entry.substr(1), '%');
    const strings names = ends_with(variable, "#")
                              ? os::variable_names(cat({trim(variable, "#"), user.cuda, "_"}))
                              : strings{variable};
    for (const string& name : names) {
      for (const string_view root : split(os::variable_text(name), os::list_separator))
        directories.push_back(os::join(trim(root, "\""), after(entry, "/")));
    }
  }
  return directories;
}

inline library_file* find_in_dll_directories(program_run& run, const string& name) {
  for (const string& directory : dll_directories_of(run.user)) {
    if (run.search.directories.list(directory).has(name))
      return &run.search.files.open(os::join(directory, name));
  }
  return nullptr;
}

inline load_result load_framework_file(program_run& run, library_file& file) {
  return load_with_help(run, file, [&](const problem& absence) {
    return find_in_dll_directories(run, absence.library);
  });
}

/// As after a step of the kind `use_from_pathfinder`.
inline bool uses_other_release(const program_run& run, const library_name& name) {
  return any_of(run.user.framework->steps,
                [&](const catalog::step_row& step) {
                  return step.does == catalog::step_kind::use_from_pathfinder &&
                         has_word(step.libraries, name.name);
                }) &&
         any_of(run.process.files(), [&](const predicted_file* known) {
           return known->is_used && known->file().name.name == name.name &&
                  known->file().name.soname != name.soname;
         });
}

inline void open_libraries(program_run& run, const catalog::step_row& step) {
  vector<library_file*> openers = framework_files(run.search, run.user, step.files);
  if (openers.empty()) openers = run.user.files;
  const predicted_file* opener = run.process.find_mapped(*openers.front());
  const bool is_required = step.does != catalog::step_kind::try_open;
  for (const string_view library : split(step.libraries, " ")) {
    library_name name = name_to_open(run.search, run.user, *catalog::find(library));
    // A build that links the library has settled its name.
    for (const asked_library& linked : run.outcome.asked) {
      if (linked.name.name == name.name) name = linked.name;
    }
    if (step.does == catalog::step_kind::open_link_name) {
      if (!naming::has_versioned_file_names || sure_pin_on(run.user, *name.entry)) continue;
      name = catalog::identify(name.base);
    }
    if (name.soname.empty() || uses_other_release(run, name)) continue;
    run.ask(name, is_required);
    if (!opener) continue;
    library_file* added =
        run.process.find_mapped(name.soname) ? nullptr : find_in_dll_directories(run, name.soname);
    const load_result opened =
        added ? load_framework_file(run, *added) : run.process.open_name(*opener, name.soname);
    is_required ? run.require(opened) : run.use_if_found(opened);
  }
}

/// auditwheel may take a library off a file's needs, and leave the versions of its symbols. The
/// framework then has to open it by name first, as ONNX Runtime did before 1.16.
inline void open_unlinked_needs(program_run& run, const library_file& file) {
  if (file.error) return;
  const image& headers = file.contents->headers;
  for (const version_need& need : headers.version_needs) {
    const library_name name = catalog::identify(need.library);
    if (!name.listed() || name.entry->is_driver || contains(headers.needed, need.library)) continue;
    run.ask(name, true);
    run.require(run.process.open_name(*run.process.files().front(), name.soname));
  }
}

inline void take_step(program_run& run, const catalog::step_row& step) {
  using kind = catalog::step_kind;
  run.process.is_starting = step.when == catalog::step_time::start;
  if (step.does >= kind::open && step.does <= kind::try_open) return open_libraries(run, step);
  for (library_file* file : framework_files(run.search, run.user, step.files)) {
    if (step.does == kind::load) open_unlinked_needs(run, *file);
    const load_result loaded = load_framework_file(run, *file);
    if (step.does == kind::load) run.require(loaded);
  }
  for (const string_view name : split(step.libraries, " ")) {
    const catalog::entry& library = *catalog::find(name);
    if (step.does == kind::preload_first_match) preload_first_match(run, library);
    if (step.does == kind::preload_from_packages) preload_from_packages(run, library);
    if (step.does >= kind::preload_with_pathfinder)
      preload_with_pathfinder(run, library, step.does == kind::use_from_pathfinder);
  }
}

inline bool has_step(search_context& search, const program& user, const catalog::step_row& step) {
  return step.if_source_has.empty() || source_has(search, user, step.if_source_has);
}

inline bool is_preloading(const catalog::step_row& step) {
  return step.does >= catalog::step_kind::preload_first_match;
}

/// Takes the steps that the framework cannot do without. What it preloads at its start is not
/// guessed if it was seen to start, or seen to miss a library.
inline void start_framework(program_run& run) {
  const bool start_is_known = run.seen && (run.seen->has_mapped(run.user.files[0]->path) ||
                                           has_ended_for_lack_of(*run.seen, /*driver=*/false));
  if (run.user.has_other_layout) run.require(load_framework_file(run, *run.user.files.front()));
  for (const catalog::step_row& step : run.user.framework->steps) {
    const bool is_known = start_is_known && step.when == catalog::step_time::start &&
                          (is_preloading(step) || step.does == catalog::step_kind::try_load);
    const bool is_optional = step.does == catalog::step_kind::try_open;
    if (!is_known && !is_optional && has_step(run.search, run.user, step)) take_step(run, step);
  }
}

inline void take_optional_steps(program_run& run) {
  for (const catalog::step_row& step : run.user.framework->steps) {
    if (step.does == catalog::step_kind::try_open) take_step(run, step);
  }
}

CULOAD_END_DETAIL
