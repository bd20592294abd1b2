// The doctor's first half: what is installed, and what each program loads. This process loads
// nothing.
#pragma once

#include <cuload/detail/module/state.hpp>
#include <cuload/detail/requests/to_query.hpp>
#include <cuload/detail/resolve/resolve.hpp>
#include <cuload/loader_types.hpp>
#include <cuload/request.hpp>

#include "doctor/programs/import_orders.hpp"
#include "doctor/programs/named_files.hpp"
#include "doctor/programs/optional_extensions.hpp"
#include "doctor/programs/required_programs.hpp"
#include "doctor/programs/requirements_between.hpp"
#include "doctor/programs/unasked_packages.hpp"
#include "doctor/watch/command.hpp"
#include "doctor/watch/imports.hpp"
#include "doctor/wheel/judge_wheel.hpp"
#include "inherited_run.hpp"
#include "installs.hpp"
#include "settings.hpp"

CULOAD_BEGIN_DETAIL

struct doctor_plan {
  install_survey surveyed;
  program_list list;
  import_batch imports;
  std::unique_ptr<search_path> own_paths;  ///< Set if `chosen` is of other paths than the caller's.
  bool has_target = false;                 ///< The request has a `for_binary`.
  string named_file;                       ///< That target, if it is a file.
  bool names_libraries = false;
  bool has_command = false;
  vector<advised_problem> of_wheel;  ///< The problems of a wheel that is not installed.
  resolution chosen;
  /// For a request that names nothing: each library that `chosen` leaves out, resolved alone.
  vector<resolution> left_out;
  bool nothing_to_plan = false;  ///< The request names nothing, and nothing is installed.

  /// If so, what is wrong with a file counts only where a program would load it.
  [[nodiscard]] bool judges_programs() const {
    return has_command || any_of(list.programs, [&](const predicted_program& one) {
             return has_target || one.seen || may_load_cuda(one.user) || one.user.damage ||
                    one.user.compiler || one.user.opens_from_python;
           });
  }
};

inline void announce(const doctor_settings& options, doctor_step step) {
  if (options.on_step) options.on_step(step);
}

inline bool names_nothing(const request& asked) {
  const request_data& data = access::data(asked);
  return data.items.empty() && !data.has_binary;
}

/// The main libraries are those whose version can be read.
inline strings main_libraries_in(const install_survey& surveyed) {
  strings names;
  for (const doctor_report::install& install : surveyed.installs) {
    for (const library_info& library : install.libraries) {
      const catalog::entry* listed = catalog::find(library.name);
      if (listed && listed->has_version) add_once(names, library.name);
    }
  }
  return names;
}

inline bool includes_library(const resolution& resolved, string_view name) {
  for (const auto& file : resolved.files) {
    if (file.info.name == name) return true;
  }
  return false;
}

inline bool has_broken_file_of(const install_survey& surveyed, string_view name) {
  for (const broken_file& broken : surveyed.broken) {
    if (broken.rejected.library == name) return true;
  }
  return false;
}

/// A library that is installed only for another CUDA has nothing wrong with it.
inline bool failure_is_a_defect(const resolution& resolved) {
  if (!resolved.error) return false;
  const optional<reason> why = reason_of_failure(resolved);
  return why && *why != reason::wrong_cuda;
}

inline resolution resolve_in_this_process(const search_path& paths, const request& asked) {
  return resolve_query(paths, to_query(access::data(asked)), view_of(native_loader));
}

/// Finds out why the plan left each of these out, unless a broken file already says so.
inline void explain_left_out(const search_path& paths, const request_data& asked,
                             const strings& wanted, doctor_plan& planned) {
  for (const string& name : wanted) {
    if (includes_library(planned.chosen, name)) continue;
    if (has_broken_file_of(planned.surveyed, name)) continue;
    request alone;
    alone.need(name);
    if (asked.fresh_process) alone.fresh_process(asked.program);
    if (planned.chosen.cuda != 0) alone.cuda(planned.chosen.cuda);
    planned.left_out.push_back(resolve_in_this_process(paths, alone));
  }
}

/// The request to plan. For a target that is no file, it is that of the target's first program.
inline request request_to_plan(const doctor_plan& planned, request asked) {
  const vector<predicted_program>& programs = planned.list.programs;
  if (planned.has_target && planned.named_file.empty() && !programs.empty()) {
    return request_for(*planned.list.world, programs[0].user, programs[0].outcome,
                       std::move(asked));
  }
  for (const predicted_program& predicted : programs) {
    const bool lacks_major = !planned.has_target && access::data(asked).cuda.empty();
    if (lacks_major && predicted.user.cuda != 0) asked.cuda(predicted.user.cuda);
  }
  return asked;
}

/// Finds the programs, has them imported if it may, and predicts the rest.
inline void list_programs_to_judge(const search_path& paths, const request_data& asked,
                                   const doctor_settings& options, doctor_plan& planned) {
  program_list& list = planned.list = find_program_list(paths, asked);
  list.world->python_is_implied = options.python_is_implied;
  if (list.error) return;
  if (planned.has_target) take_plug_ins(list);
  if (planned.has_target) add_requirements(list);
  if (planned.has_target) add_other_frameworks(list);
  if (options.python) {
    announce(options, doctor_step::imports);
    planned.imports = import_programs(list, *options.python);
    announce(options, doctor_step::programs);
  }
  predict_all(list);
  follow_redirections(options.redirections, list);
  check_requirements_between(list);
  check_import_orders(list);
  for (predicted_program& predicted : list.programs) {
    check_shows_cuda(list.world->search, predicted);
    check_optional_extensions(list, predicted);
    if (planned.has_target && !predicted.required_by) continue;
    excuse_unasked_framework(list, predicted);
    excuse_unasked_user_of_driver(list, predicted);
  }
}

inline doctor_plan plan_for_doctor(const search_path& paths, const request& given,
                                   const doctor_settings& options);

/// A directory of NVIDIA's own libraries is judged as an install.
inline doctor_plan plan_for_directories(const strings& directories, request asked,
                                        const doctor_settings& options) {
  auto paths = std::make_unique<search_path>();
  for (const string& directory : directories) paths->append(std::string(directory));
  access::data(asked).has_binary = false;
  access::data(asked).binary.clear();
  doctor_plan planned = plan_for_doctor(*paths, asked, options);
  planned.own_paths = std::move(paths);
  return planned;
}

/// Predicts the programs, unless the request only names libraries, and plans the request. Where it
/// names nothing, plans each main library that is installed.
inline doctor_plan plan_for_doctor(const search_path& paths, const request& given,
                                   const doctor_settings& options) {
  const request_data& data = access::data(given);
  doctor_plan planned;
  planned.has_target = data.has_binary;
  planned.names_libraries = !data.items.empty();
  planned.has_command = options.command != nullptr;
  if (data.has_binary && kind_of_target(data.binary) == target_kind::file) {
    planned.named_file = data.binary;
  }
  announce(options, doctor_step::installs);
  if (!options.wheel.empty()) {
    planned.has_target = true;
    planned.list = list_wheel(paths, options.wheel);
    planned.of_wheel = judge_wheel(planned.list);
    return planned;
  }
  planned.surveyed = survey_installs(paths);
  announce(options, doctor_step::programs);
  if (options.command) {
    planned.list = list_processes(paths, data, *options.command);
    planned.list.world->python_is_implied = options.python_is_implied;
  } else if (planned.has_target || !planned.names_libraries) {
    list_programs_to_judge(paths, data, options, planned);
  } else {
    planned.list = no_programs(paths, data);
  }
  if (planned.list.error) return planned;
  if (!planned.list.library_directories.empty())
    return plan_for_directories(planned.list.library_directories, given, options);

  request asked = request_to_plan(planned, given);
  const bool plans_all = names_nothing(given);
  strings wanted;
  if (plans_all) wanted = main_libraries_in(planned.surveyed);
  for (const string& name : wanted) asked.want(name);
  planned.chosen = resolve_in_this_process(paths, asked);
  if (planned.chosen.error || planned.judges_programs()) return planned;
  explain_left_out(paths, access::data(asked), wanted, planned);
  planned.nothing_to_plan = plans_all && planned.surveyed.installs.empty();
  return planned;
}

CULOAD_END_DETAIL
