// All that the system loader would map for a program or a library, if cuload did nothing.
#pragma once

#include "dependency_walk.hpp"

CULOAD_BEGIN_DETAIL

class predictor final : dependency_walk {
 public:
  predictor(snapshot& system, load_time time) : dependency_walk(system, time), system_(system) {}

  /// For a library or a program that is valid.
  prediction needs_of(library_file& root) {
    enter({&root});
    return finish();
  }

  prediction load_of(library_file& library) {
    if (const maybe_problem error = map_.check_mappable(library)) return {{}, {}, {*error}};
    return needs_of(library);
  }

  prediction start_of(library_file& program) {
    const link_entry& root = enter({&program});
    const string& interpreter = system_.loader_settings().interpreter;
    if (!interpreter.empty() && !system_.files.open(interpreter).error) {
      map_.add({&system_.files.open(interpreter), loader_rule::interpreter});
    }
    for (const string& name : loader_model::preloads(system_)) {
      map_need(root, name, need_kind::preload, absence::is_ignored);
    }
    return finish();
  }

 private:
  const library_file* follow(const link_entry& importer, const string& written,
                             absence if_absent) override {
    if (if_absent == absence::is_delayed || loader_model::is_virtual(written)) return nullptr;
    return map_need(importer, written, need_kind::needed, if_absent);
  }

  void report(const problem& wrong) override { result_.problems.push_back(wrong); }

  /// Returns the file that serves `written`; null if there is none.
  library_file* map_need(const link_entry& importer, const string& written, need_kind kind,
                         absence if_absent) {
    string name = written;
    if (kind == need_kind::needed)
      name = loader_model::expand_name(system_, written, *importer.file);
    loader_answer answer;
    if (!name.empty()) answer = map_.find_loaded(name);
    if (!name.empty() && !answer.is_found()) answer = map_.search(importer, name, kind);
    answer.file = map_.file_of(answer);
    result_.needs.push_back({importer.file, written, kind, answer});
    if (answer.rule == loader_rule::already_loaded) return answer.file;

    problem failure(problem_kind::dependency_not_found);
    if (answer.file) {
      failure.cause = map_.check_mappable(*answer.file);
      if (!failure.cause)
        return enter({answer.file, answer.rule, answer.rpath_owner, &importer, name, kind}).file;
      failure.kind = problem_kind::dependency_broken;
    }
    if (!answer.file && loader_model::supplies_unseen(name)) return nullptr;
    if (if_absent == absence::is_an_error)
      report(failure.with_importer(importer.file->path).with_library(written));
    return nullptr;
  }

  prediction finish() {
    run();
    // Once all is mapped, the loader checks the symbol versions.
    for (const predicted_need& need : result_.needs) {
      library_file* provider = need.answer.file;
      if (!provider || need.kind == need_kind::preload) continue;
      if (const maybe_problem error =
              check_system_link(system_, *need.importer, need.name, *provider))
        report(*error);
    }
    for (const link_entry* entry : map_.entries()) result_.files.push_back(entry->file);
    return std::move(result_);
  }

  snapshot& system_;
  prediction result_;
};

/// What loading the library at `path` would add to the snapshot's process.
inline prediction predict_load(snapshot& system, const string& path) {
  return predictor(system, load_time::run_time)
      .load_of(system.files.open(absolute_in_process(system, path)));
}

/// The same for a valid file that its owner will load, and which may also be a program.
inline prediction predict_needs(snapshot& system, library_file& file) {
  const bool is_program = file.contents->headers.is_program;
  return predictor(system, is_program ? load_time::start : load_time::unknown).needs_of(file);
}

/// What `program` has mapped when it starts. The snapshot is of a process that has loaded nothing,
/// and its environment names that program. It is taken to use the same loader as this process.
inline prediction predict_start(snapshot& system, library_file& program) {
  if (program.error) return {{}, {}, {*program.error}};
  return predictor(system, load_time::start).start_of(program);
}

/// A process as it is when its program starts in `environment`. If the program is unknown, or is no
/// binary, it has only its preloads.
inline process_view view_of_fresh_process(os::loader_environment environment) {
  process_view view = {{}, {}, environment};
  snapshot system(view);
  os::file no_file;
  file_contents no_contents("", no_file);
  library_file unknown_program;
  unknown_program.contents = &no_contents;
  library_file* program = &unknown_program;
  if (fresh_program(system)) program = &system.files.open(view.environment->program);

  vector<process_module> mapped;
  for (const library_file* file : predict_start(system, *program).files) {
    if (file != program) mapped.push_back({file->path, naming::soname_of(*file)});
  }
  view.mapped = std::move(mapped);
  return view;
}

CULOAD_END_DETAIL
