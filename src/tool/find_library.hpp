// What cuload_find_library sets. A copy that lacks another of NVIDIA's libraries is a last resort.
#pragma once

#include <cuload/detail/components/choose.hpp>

#include "build_library.hpp"
#include "cmake_call.hpp"
#include "generated/libraries.hpp"

CULOAD_BEGIN_DETAIL

inline found_library as_found(snapshot& system, library_file& file) {
  return {file.name.name, file.path, file.name.soname, facts_of(system, file).version};
}

/// Under its real name, which has the version. It stays in its own directory if it can, since the
/// headers are beside that.
inline string under_real_name(const library_file& file) {
  const string beside = os::join(file.directory(), os::file_name(file.real_path()));
  return os::identify(beside) ? beside : file.real_path();
}

/// X.Y, of the runtimes of the CUDA `major` in `directories`. Unknown unless they agree.
inline version release_of_runtimes(snapshot& system, span<string> directories, int major) {
  version release;
  for (const string& directory : directories) {
    for (library_file* file :
         scan_directory(system, directory, catalog::named(catalog::runtime()))) {
      const version found = file->error ? version{} : facts_of(system, *file).version;
      if (found[0] != major || found[1] < 0) continue;
      if (release.known() && release[1] != found[1]) return {};
      release = major_and_minor(found);
    }
  }
  return release;
}

/// The CUDA release X.Y that a file came with; unknown if nothing shows it. Most libraries have
/// version numbers of their own, so it is the release of the nearest runtime.
inline version cuda_release_of(search_context& search, library_file& file, int major) {
  const catalog::entry& library = *file.name.entry;
  if (library.is_driver) return {};  // it serves every release
  const version& own = facts_of(search, file).version;
  if (has_word(catalog::numbered_as_cuda, library.name) && own[0] == major && own[1] >= 0) {
    return major_and_minor(own);
  }
  version release = release_of_runtimes(search, strings{file.directory()}, major);
  const string site = site_packages_by_layout(file.path, library);
  if (release.known() || site.empty()) return release;

  const string patterns = wheel_patterns(catalog::named(catalog::runtime()));
  release = release_of_runtimes(search, expand_patterns(search.directories, site, patterns), major);
  if (release.known()) return release;
  // Each wheel may have a site-packages directory of its own, beside the others.
  strings directories;
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    if (where->shape != layout::wheels || os::parent(where->path) != os::parent(site)) continue;
    directories.append(expand_patterns(search.directories, where->path, patterns));
  }
  return release_of_runtimes(search, directories, major);
}

/// If `cuda` has a minor, a copy that is known to be of another is taken only as a last resort, and
/// `other_release` is then set.
inline build_library choose_by_minor(resolve_context& search, goal wanted, const version& cuda,
                                     version& other_release) {
  build_library first = choose_for_build(search, wanted);
  if (cuda[1] < 0) return first;
  for (build_library copy = first; copy.file && wanted.excluded.size() < limits::excluded;
       copy = choose_for_build(search, wanted)) {
    const version release = cuda_release_of(search, *copy.file, cuda[0]);
    if (!release.known() || release[1] == cuda[1]) {
      other_release = {};
      return copy;
    }
    if (!other_release.known()) other_release = release;
    wanted.excluded.push_back(problem_with(*copy.file, problem_kind::wrong_cuda));
  }
  return first;
}

/// Empty if the name is none, or cannot be for that CUDA.
inline optional<goal> goal_for(const string& name, const string& cuda) {
  goal wanted;
  if (parse_query({{{name}}, cuda}, wanted)) return std::nullopt;
  return wanted;
}

/// The component of just that library's release. It has no path if there is none.
inline found_component component_for(cmake_call& call, search_context& search,
                                     const component_terms& terms, string_view name) {
  const optional<component> wanted = catalog::parse_component(name);
  if (!wanted) return {};
  const component_solution result = choose_components(search, terms, {{*wanted}});
  if (result.unmet) return {};
  const found_component& found = result.files.front();
  const auto is_of_other_release = [&](const problem& doubt) {
    return doubt.file == found.path && doubt.kind == problem_kind::unlike_its_library;
  };
  if (any_of(result.warnings, is_of_other_release)) return {};
  // Only wheels come without the headers that theirs include. Few headers include CCCL's.
  for (const problem& doubt : result.warnings) {
    if (doubt.kind != problem_kind::included_header_missing) continue;
    if (!contains(found.path, "nvidia") || !ends_with(doubt.library, ".h")) continue;
    call.warn(cat({describe(doubt),
                   "\nfix: install NVIDIA's wheels of the runtime, of nvcc (from "
                   "CUDA 13, of crt) and of CCCL"}));
  }
  return found;
}

inline void set_build_files(cmake_call& call, resolve_context& search, const build_library& chosen,
                            const version& cuda) {
  library_file& file = *chosen.file;
  component_terms terms = {chosen.cuda, false, {as_found(search, file)}};
  // The runtime's headers and its static library are to be of the requested minor too.
  const optional<goal> runtime = goal_for(catalog::runtime().name.view(), cat({cuda}));
  if (cuda[1] >= 0 && runtime) {
    version other_release;
    library_file* found = choose_by_minor(search, *runtime, cuda, other_release).file;
    if (found && !other_release.known()) terms.libraries.push_back(as_found(search, *found));
  }
  const found_component header = component_for(call, search, terms, file.name.entry->header);
  call.set_paths("INCLUDE_DIRS", header.include_directories);
  call.set_paths("STATIC_CUDART",
                 strings{component_for(call, search, terms, "libcudart_static.a").path});
}

/// Where the files of a plan are. The driver is the machine's, whichever file was found.
inline strings run_directories(const build_library& chosen) {
  strings directories;
  for (const library_file* file : chosen.plan) {
    const bool is_stub = os::file_name(file->directory()) == "stubs";
    if (!file->name.entry->is_driver && !is_stub) add_once(directories, file->directory());
  }
  return directories;
}

inline void find_library(cmake_call& call) {
  const string written = trim(call.one("name"));
  library_name library;
  if (parse_library(written, library)) return;
  call.set("NAME", library.name);

  const search_path paths =
      library.entry->is_driver ? with_toolkit_stubs(call.paths()) : call.paths();
  const process_view no_process;
  resolve_context search(paths, no_process, {});
  const version cuda = version::parse(call.one("cuda"));
  const optional<goal> wanted = goal_for(written, call.one("cuda"));
  version other_release;
  const build_library chosen =
      wanted ? choose_by_minor(search, *wanted, cuda, other_release) : build_library();
  if (!chosen.file) {
    const bool names_a_file = !library.soname.empty();
    return call.stop_if_required(names_a_file ? written : bare_title(library.name), search,
                                 chosen.rejected);
  }
  if (other_release.known()) {
    call.warn(
        cat({"CUDA ", cuda, " was requested, but ", library.name, " is from CUDA ", other_release,
             ".\nfix: name an install of CUDA ", cuda, " in PATHS, or ask for CUDA ", cuda[0]}));
  }
  const version& release = facts_of(search, *chosen.file).version;
  call.set_paths("LIBRARY", strings{under_real_name(*chosen.file)});
  call.set("SONAME", chosen.file->name.soname);
  if (release.known()) call.set("VERSION", release.str());
  if (chosen.cuda != 0) call.set("CUDA", cat({chosen.cuda}));
  call.set_paths("RUN_DIRECTORIES", run_directories(chosen));
  set_build_files(call, search, chosen, cuda);
}

CULOAD_END_DETAIL
