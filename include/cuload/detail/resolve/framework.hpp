// What the file of a `for_binary` request needs: its imports, and then its hints.
#pragma once

#include "dependencies.hpp"
#include "hints.hpp"

CULOAD_BEGIN_DETAIL

inline maybe_problem add_import(goal& wanted, const dependency& need) {
  // Whether there is a driver is for the framework to find out, with its own message.
  const bool is_driver = need.library.entry->is_driver;
  demand imported = demand::of(need.library, is_driver ? necessity::wanted : necessity::required);
  imported.importer = need.importer;
  imported.only_file = need.only_file;
  wanted.demands.push_back(std::move(imported));

  const cuda_range releases = catalog::mixable_with(catalog::cuda_of(need.library));
  return state_cuda(
      wanted, releases,
      problem_with(need, problem_kind::cuda_of_import).with_found(catalog::newest_major(releases)));
}

/// The system's own libraries are large, and say nothing of what a framework will open.
inline bool may_have_hints(const library_file& file) {
  return !elf_linker::is_default_directory(file.path) || contains(file.path, "-packages/");
}

inline maybe_problem add_framework_needs(search_context& search, const std::string& path,
                                         goal& wanted) {
  library_file& framework = search.files.open(path);
  if (framework.error) return framework.error;
  const dependency_tree needs = walk_dependencies(search, framework, walk_root::framework);
  for (const dependency& need : needs.to_plan) {
    if (maybe_problem error = add_import(wanted, need)) return error;
  }
  if (needs.error) return needs.error;

  std::vector<library_file*> with_hints;
  for (library_file* file : needs.files) {
    if (file == &framework || may_have_hints(*file)) with_hints.push_back(file);
  }
  hint_from_metadata(search.directories, wanted, path);
  hint_from_contents(search.files, wanted, with_hints);
  return {};
}

CULOAD_END_DETAIL
