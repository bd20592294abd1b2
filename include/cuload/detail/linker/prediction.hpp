// All that the system loader would map for a program or a library, if cuload did nothing.
#pragma once

#include "link_checks.hpp"
#include "link_map.hpp"

CULOAD_BEGIN_DETAIL

/// One name that the loader was asked for.
struct predicted_need {
  const library_file* importer;
  std::string name;  // as written
  need_kind kind;
  loader_answer answer;  // its `file` is set for a loaded module too
};

/// The files point into the snapshot.
struct prediction {
  std::vector<library_file*> files;   // newly mapped, the root first
  std::vector<predicted_need> needs;  // in the loader's order
  /// The first is where the loader stops. The rest are what it would meet next.
  std::vector<problem> problems;
};

/// A prediction that is being made.
struct predicted_load {
  snapshot& system;
  link_map map;
  std::vector<const link_entry*> queue = {};  // breadth first, as the loader goes
  prediction result = {};
};

/// Whether the loader fails without a file.
enum class absence { is_an_error, is_ignored };

/// Returns the file that serves `written`; null if there is none.
inline library_file* map_need(predicted_load& load, const link_entry& importer,
                              const std::string& written, need_kind kind, absence if_absent) {
  std::string name = written;
  if (kind == need_kind::needed)
    name = system_linker::expand_name(load.system, written, *importer.file);
  loader_answer answer;
  if (!name.empty()) answer = load.map.find_loaded(name);
  if (!name.empty() && !answer.is_found()) answer = load.map.search(importer, name, kind);
  answer.file = load.map.file_of(answer);
  load.result.needs.push_back({importer.file, written, kind, answer});
  if (answer.rule == loader_rule::already_loaded) return answer.file;

  problem failure(problem_kind::dependency_not_found);
  if (answer.file) {
    const maybe_problem error = load.map.check_mappable(*answer.file);
    if (!error) {
      load.queue.push_back(
          &load.map.add({answer.file, answer.rule, answer.rpath_owner, &importer, name, kind}));
      return answer.file;
    }
    failure = problem(problem_kind::dependency_broken).with_cause(*error);
  }
  if (!answer.file && system_linker::supplies_unseen(name)) return nullptr;
  if (if_absent == absence::is_an_error) {
    load.result.problems.push_back(
        std::move(failure).with_importer(importer.file->path).with_library(written));
  }
  return nullptr;
}

/// The needs of a filtee come next, ahead of all that were waiting. `position` is the filter's.
inline void map_filtees(predicted_load& load, std::size_t position) {
  const link_entry& filter = *load.queue[position];
  std::size_t next = position + 1;
  for (const filtee& named : filter.file->contents->headers.filtees) {
    const absence if_absent = named.is_optional ? absence::is_ignored : absence::is_an_error;
    const library_file* file = map_need(load, filter, named.name, need_kind::needed, if_absent);
    for (std::size_t i = next; file && i < load.queue.size(); ++i) {
      if (load.queue[i]->file != file) continue;
      for (std::size_t j = i; j > next; --j) std::swap(load.queue[j], load.queue[j - 1]);
      ++next;
      break;
    }
  }
}

/// Once all is mapped, the loader checks the symbol versions.
inline void check_all_versions(predicted_load& load) {
  for (const predicted_need& need : load.result.needs) {
    library_file* provider = need.answer.file;
    if (!provider || need.kind == need_kind::preload) continue;
    if (maybe_problem error =
            check_system_link(load.system, *need.importer, need.name, *provider)) {
      load.result.problems.push_back(std::move(*error));
    }
  }
}

inline prediction finish_prediction(predicted_load& load) {
  for (std::size_t position = 0; position < load.queue.size(); ++position) {
    const link_entry& entry = *load.queue[position];
    if (position >= limits::followed) {
      load.result.problems.push_back(problem_with(*entry.file, problem_kind::dependencies_too_deep)
                                         .with_expected(limits::followed));
      break;
    }
    if (system_linker::is_part_of_system(*entry.file)) continue;
    const image& headers = entry.file->contents->headers;
    for (const std::string& name : headers.needed) {
      if (contains(headers.delayed, name) || system_linker::is_virtual(name)) continue;
      map_need(load, entry, name, need_kind::needed, absence::is_an_error);
    }
    map_filtees(load, position);
  }
  check_all_versions(load);
  for (const link_entry* entry : load.map.entries()) load.result.files.push_back(entry->file);
  return std::move(load.result);
}

/// What loading the library at `path` would add to the snapshot's process.
inline prediction predict_load(snapshot& system, const std::string& path) {
  predicted_load load = {system, {system, load_time::run_time}};
  library_file& library = system.files.open(absolute_in_process(system, path));
  if (maybe_problem error = load.map.check_mappable(library)) return {{}, {}, {std::move(*error)}};
  load.queue.push_back(&load.map.add({&library}));
  return finish_prediction(load);
}

/// The same for a valid file that its owner will load, and which may also be a program.
inline prediction predict_needs(snapshot& system, library_file& file) {
  const bool is_program = file.contents->headers.is_program;
  predicted_load load = {system, {system, is_program ? load_time::start : load_time::unknown}};
  load.queue.push_back(&load.map.add({&file}));
  return finish_prediction(load);
}

/// What `program` has mapped when it starts. The snapshot is of a process that has loaded nothing,
/// and its environment names that program. It is taken to use the same loader as this process.
inline prediction predict_start(snapshot& system, library_file& program) {
  if (program.error) return {{}, {}, {*program.error}};
  predicted_load load = {system, {system, load_time::start}};
  const link_entry& root = load.map.add({&program});
  load.queue.push_back(&root);
  const std::string& interpreter = system.loader_settings().interpreter;
  if (!interpreter.empty() && !system.files.open(interpreter).error) {
    load.map.add({&system.files.open(interpreter), loader_rule::interpreter});
  }
  for (const std::string& name : system_linker::preloads(system)) {
    map_need(load, root, name, need_kind::preload, absence::is_ignored);
  }
  return finish_prediction(load);
}

/// A process as it is when its program starts in `environment`. If the program is unknown, or is no
/// binary, it has only its preloads.
inline process_view view_of_fresh_process(os::loader_environment environment) {
  process_view view = {{}, {}, std::move(environment)};
  snapshot system(view);
  os::file no_file;
  file_contents no_contents("", no_file);
  library_file unknown_program;
  unknown_program.contents = &no_contents;
  library_file* program = &unknown_program;
  if (fresh_program(system)) program = &system.files.open(view.environment->program);

  std::vector<mapped_module> mapped;
  for (const library_file* file : predict_start(system, *program).files) {
    if (file != program) mapped.push_back({file->path, std::string(naming::soname_of(*file))});
  }
  view.mapped = std::move(mapped);
  return view;
}

CULOAD_END_DETAIL
