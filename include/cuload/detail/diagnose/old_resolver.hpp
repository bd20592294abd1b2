// The interface that the diagnosis needs of a resolver, over the one that still reports in words.
// It goes with that resolver. Each include of it names the headers that take its place.
#pragma once

#include <cuload/detail/base/fault.hpp>
#include <cuload/detail/load/loader.hpp>
#include <cuload/detail/messages/load_report.hpp>
#include <cuload/system_loader.hpp>

// The old class has the name of the new record.
#define install_survey old_install_survey
#include "installs.hpp"
#undef install_survey

CULOAD_BEGIN_DETAIL

inline process_view view_of(const loader_functions& loader) {
  process_view view = {loader.mapped(), {}};
  for (const auto* node = loaded_libraries.first(); node; node = node->next)
    view.confirmed.push_back(node->value.info());
  return view;
}

inline problem in_words(string_view sentence) {
  return problem(problem_kind::old_words).with_found(sentence);
}

inline failure_ptr invalid_request(const problem& wrong) {
  return make_failure(failure::category::other, "invalid_request", describe(wrong));
}

struct driver_library {
  exported code = {nullptr, &os::find_symbol};
  library_info info;
  maybe_problem problem;
};

inline driver_library open_driver_library(const catalog::entry& entry, const search_path& paths) {
  constexpr loader_functions loader = functions_of<system_loader>();
  driver_library part;
  request_data asked;
  asked.items.push_back({std::string(entry.name), "", "", {}, {}, false});
  const search_result found = planner(paths, asked, view_of(loader)).take();
  if (found.refused) return part;
  if (found.stuck) {
    const dead_end& stuck = *found.stuck;
    if (stuck.why) part.problem = in_words(stuck.sentence);
    if (stuck.why == reason::stub || (stuck.held && contains(stuck.sentence, "link-time stub")))
      part.problem = problem(problem_kind::link_stub).with_file(stuck.path);
    return part;
  }
  const load_result loaded = plan_loader(*found.data, loader).take();
  if (loaded.problem)
    part.problem = in_words(cat({loaded.problem->library.path, " ", loaded.problem->detail}));
  for (const loaded_library& library : loaded.libraries) {
    if (library.name() != entry.name) continue;
    part.info = library.info();
    part.code.handle = access::data(library)->handle;
  }
  return part;
}

struct library_in_process {
  library_name name;
  library_info info;
  cuda_range cuda;
};

inline std::vector<library_in_process> libraries_in_process() {
  const process_view view = view_of(functions_of<system_loader>());
  const search_path nowhere;
  context search(nowhere, view, "");
  std::vector<library_in_process> found;
  for (const mapped_module& module : view.mapped) {
    const library_name library = catalog::identify(module.soname);
    if (!library.listed() || library.entry->is_driver || library.entry->is_pattern) continue;
    file& subject = search.open_held(module);
    library_info info = {library.name, subject.path, module.soname,
                         facts_of(search, subject).version, source::process};
    for (const library_info& loaded : view.confirmed) {
      if (loaded.path == info.path) info = loaded;
    }
    found.push_back({library, info, cuda_of(search, subject)});
  }
  return found;
}

struct rejected_file {
  std::string library;
  std::string path;
  problem why;
  rejection old;
};

struct broken_file {
  rejected_file rejected;
  fix advice;
};

struct install_survey {
  std::vector<doctor_report::install> installs;
  std::vector<broken_file> broken;
  std::vector<problem> overwritten;
};

inline rejection to_rejection(const rejected_file& rejected) { return rejected.old; }

inline install_survey survey_installs(const search_path& paths) {
  doctor_report report;
  const old_install_survey old(paths, view_of(functions_of<system_loader>()), report);
  install_survey surveyed;
  surveyed.installs = report.installs;
  for (std::size_t i = 0; i < report.rejected.size(); ++i) {
    const rejection& item = report.rejected[i];
    const problem why = in_words(report.problems[i].text).with_file(item.path);
    surveyed.broken.push_back(
        {{item.name, item.path, why, item}, fix(fix_action::old_words, {report.problems[i].fix})});
  }
  for (const std::string& text : report.conflicts) {
    const std::size_t end = text.find(" both wrote ");
    if (end == npos) continue;
    surveyed.overwritten.push_back(problem(problem_kind::wrong_cuda)
                                       .with_names({text.substr(0, end)})
                                       .with_file(after(text, " both wrote ")));
  }
  return surveyed;
}

struct resolved_file {
  library_name name;
  library_info info;
};

struct resolution {
  int cuda = 0;
  std::vector<resolved_file> files;
  maybe_problem error;
  search_result old;
};

inline resolution resolve_request(const search_path& paths, const request_data& asked,
                                  const process_view& process) {
  resolution resolved;
  resolved.old = planner(paths, asked, process).take();
  resolved.cuda = resolved.old.data->cuda;
  for (const library_info& library : resolved.old.data->libraries)
    resolved.files.push_back({catalog::identify(library.soname), library});
  if (resolved.old.stuck) resolved.error = problem(problem_kind::not_found);
  if (resolved.old.refused) resolved.error = problem(problem_kind::bad_library_name);
  return resolved;
}

inline bool is_invalid_request(const problem& wrong) {
  return group_of(wrong.kind) == invalid_request_group;
}

inline std::optional<reason> reason_of_failure(const resolution& failed) {
  return failed.old.stuck ? failed.old.stuck->why : std::nullopt;
}

inline plan to_plan(const resolution& resolved) { return access::make<plan>(resolved.old.data); }

inline failure_ptr to_failure(const resolution& failed) {
  if (failed.old.refused) return failed.old.refused;
  return report_dead_end(*failed.old.stuck, *failed.old.data);
}

inline std::string cause_name(const resolution& failed) { return to_failure(failed)->cause; }

inline std::string headline(const resolution& failed) {
  const std::string message = to_failure(failed)->message;
  return message.substr(0, message.find('\n'));
}

inline fixes fixes_for(const resolution& failed) {
  return {fix(fix_action::old_words, {advice_for(*failed.old.stuck)[0]})};
}

CULOAD_END_DETAIL
