// What the file of a `for_binary` request needs: its imports, and then its hints.
#pragma once

#include "framework_walk.hpp"
#include "requirement_hints.hpp"
#include "unlinked_imports.hpp"

CULOAD_BEGIN_DETAIL

inline maybe_problem add_import(goal& wanted, const dependency& need) {
  // Whether there is a driver is for the framework to find out, with its own message.
  const bool is_driver = need.library.entry->is_driver;
  demand imported = demand::of(need.library, is_driver ? necessity::wanted : necessity::required);
  imported.importer = need.importer;
  imported.only_file = need.only_file;
  wanted.demands.push_back(imported);

  const cuda_range releases = catalog::mixable_with(catalog::cuda_of(need.library));
  return state_cuda(
      wanted, releases,
      problem_with(need, problem_kind::cuda_of_import).with_found(catalog::newest_major(releases)));
}

/// A copy that auditwheel or delvewheel has renamed is its wheel's own, and is not planned. It
/// still says which CUDA the framework uses. It must agree with the request, but yields to the
/// framework's other dependencies, since the system loader would accept both.
inline maybe_problem state_cuda_of_renamed_copies(const dependency_tree& needs,
                                                  cuda_range requested, goal& wanted) {
  for (library_file* importer : needs.files) {
    for (const library_name& library : importer->contents->needed) {
      const cuda_range releases = catalog::cuda_of_renamed(library.soname);
      if (releases.unbounded()) continue;
      if (requested.overlaps(releases) && !wanted.cuda.overlaps(releases)) continue;
      problem statement = problem_with(dependency{importer, library}, problem_kind::cuda_of_import)
                              .with_found(catalog::newest_major(releases));
      if (maybe_problem error = state_cuda(wanted, releases, statement)) return error;
    }
  }
  return {};
}

/// The system's own libraries are large, and say nothing of what a framework will open.
inline bool may_have_hints(const library_file& file) {
  return !elf_loader::is_default_directory(file.path) || contains(file.path, "-packages/");
}

inline maybe_problem add_framework_needs(search_context& search, const string& path, goal& wanted) {
  library_file& framework = search.files.open(path);
  if (framework.error) return framework.error;
  const cuda_range requested = wanted.cuda;
  const dependency_tree needs = needs_of_binary(search, framework);
  for (const dependency& need : needs.to_plan) {
    if (maybe_problem error = add_import(wanted, need)) return error;
  }
  if (needs.error) return needs.error;
  search.files_of_binary = needs.files;
  if (maybe_problem error = state_cuda_of_renamed_copies(needs, requested, wanted)) return error;

  vector<library_file*> with_hints;
  for (library_file* file : needs.files) {
    if (file == &framework || may_have_hints(*file)) with_hints.push_back(file);
  }
  for (library_file* file : with_hints) add_unlinked_imports(search, needs, *file, wanted);
  // The firmest evidence of a CUDA major comes first.
  const vector<required_library> uncertain = hint_from_metadata(search.directories, wanted, path);
  const auto is_runtime = [](const required_library& named) {
    return named.library == &catalog::runtime();
  };
  hint_from_contents(search, wanted, with_hints, any_of(uncertain, is_runtime));
  if (wanted.hinted_cuda == 0) wanted.hinted_cuda = likeliest_major(search, uncertain);
  return {};
}

inline query query_for_binary(const string& path) {
  query asked;
  asked.binary = path;
  asked.add_needs = add_framework_needs;
  return asked;
}

CULOAD_END_DETAIL
