// Fills in a doctor_report.
#pragma once

#include <cuload/detail/device_code/report.hpp>
#include <cuload/detail/load_error/fixes.hpp>
#include <cuload/detail/load_error/report.hpp>
#include <cuload/detail/requests/plan_data.hpp>
#include <cuload/detail/start/text/advice.hpp>
#include <cuload/detail/start/text/causes.hpp>

#include "doctor/actions.hpp"
#include "doctor/machine/doctor.hpp"
#include "machine.hpp"
#include "merge.hpp"
#include "text.hpp"

CULOAD_BEGIN_DETAIL

/// The headline of its load_error, and its first fix.
inline void add_failed_plan(doctor_problems& out, const resolution& failed) {
  out.push_back({cause_name(failed), headline(failed), ""});
  const fixes advice = fixes_for(failed);
  if (!advice.empty()) out.back().fix = describe(advice.front());
}

inline void add_broken_file(doctor_problems& out, const broken_file& broken) {
  const problem& why = broken.rejected.why;
  string text = describe(why);
  if (subject_of(why).empty()) text = cat({printable(broken.rejected.path), " ", text});
  out.push_back({to_string(reason_of(broken.rejected.why)), text, describe(broken.advice)});
}

/// Whether a program requires the wheel that a broken file belongs to, for that very library.
inline bool is_required(const doctor_plan& planned, const rejected_file& file) {
  const library_name name = catalog::identify(os::file_name(file.path));
  return file.from == source::site_packages &&
         any_of(planned.list.programs, [&](const auto& predicted) {
           const program& user = predicted.user;
           return predicted.outcome.problems.empty() && !user.site.empty() &&
                  starts_with(file.path, user.site) &&
                  (user.cuda == 0 || catalog::cuda_of(name).has_major(user.cuda)) &&
                  any_of(user.pins, [&](const pin& held) {
                    return held.library == name.entry && concerns(held, user);
                  });
         });
}

/// Whether a broken file is one that something here would load, or that the user has pointed at.
inline bool is_in_use(const doctor_plan& planned, const rejected_file& file) {
  if (file.from == source::override || file.from == source::caller) return true;
  if (planned.judges_programs() || planned.has_target) return is_required(planned, file);
  const cuda_range cuda = catalog::cuda_of(catalog::identify(os::file_name(file.path)));
  const int chosen = planned.chosen.error ? 0 : planned.chosen.cuda;
  const bool is_in_environment = file.from == source::site_packages || file.from == source::conda;
  return is_in_environment || chosen == 0 || cuda.has_major(chosen);
}

inline bool is_told_of(const doctor_problems& problems, const doctor_plan& planned,
                       const string& path) {
  const vector<predicted_program>& programs = planned.list.programs;
  return !problems.empty() && any_of(programs, [&](const auto& predicted) {
    const vector<problem>& own = predicted.outcome.problems;
    return any_of(own, [&](const problem& wrong) {
      return wrong.file == path || (wrong.cause && wrong.cause->file == path);
    });
  });
}

/// What bears on no program becomes a note.
inline void add_install_problems(doctor_report& report, const doctor_plan& planned) {
  doctor_problems& out = report.problems;
  if (const maybe_problem& cut_short = planned.surveyed.cut_short) {
    out.push_back({std::string(invalid_request_cause), describe(*cut_short), ""});
    return;
  }
  doctor_problems harmless;
  const bool plan_matters = planned.names_libraries || !planned.judges_programs();
  if (planned.chosen.error && plan_matters) add_failed_plan(out, planned.chosen);
  for (const broken_file& broken : planned.surveyed.broken) {
    if (is_told_of(out, planned, broken.rejected.path)) continue;
    add_broken_file(is_in_use(planned, broken.rejected) ? out : harmless, broken);
  }
  for (const resolution& alone : planned.left_out) {
    if (failure_is_a_defect(alone)) add_failed_plan(out, alone);
  }
  const auto is_of_program = [](const doctor_report::problem& item) {
    return !item.program.empty();
  };
  if (planned.nothing_to_plan && none_of(out, is_of_program)) {
    out.push_back({"not_found",
                   describe(problem(problem_kind::nothing_installed)
                                .saying("no CUDA library is on the search path")),
                   describe(fix(fix_action::install_or_name_libraries))});
  }
  for (const doctor_report::problem& item : harmless) report.notes.push_back(item.text);
}

inline void add_driver_problems(doctor_problems& out, const examination& examined) {
  const driver_failure failure = examined.options.earlier_try;
  if (failure != driver_failure::none) out.push_back(stuck_driver_problem(failure, examined.seen));
  if (machine_has_problem(examined))
    out.push_back(machine_problem(examined.concluded, examined.seen));
  if (const auto& incomplete = examined.incomplete_driver) {
    out.push_back(to_problem(*incomplete, describe(incomplete->what)));
  }
}

/// A driver knows no GPU that came after it.
inline void add_fleet_problems(doctor_problems& out, const fleet& machines) {
  for (const device& gpu : machines.devices) {
    const version first = catalog::builder_for(terms_for(gpu.capability, {}).arch).oldest;
    if (!is_known_to_be_older(machines.driver_cuda, first)) continue;
    out.push_back({to_string(cause::driver_too_old),
                   cat({"a GPU of capability ", gpu.capability, " needs a driver for CUDA ", first,
                        ", and this one is for ", machines.driver_cuda}),
                   describe(fix(fix_action::update_driver, {driver_branch_for(first)}))});
  }
}

/// The gravest first.
inline void list_problems(doctor_report& report, const doctor_plan& planned,
                          const examination& examined) {
  doctor_problems& out = report.problems;
  add_driver_problems(out, examined);
  add_fleet_problems(out, examined.options.fleet);
  bool binary_is_judged = false;
  bool is_of_one_file = false;
  const doctor_report::problem of_old_driver = shared_problem_of_old_driver(examined);
  for (const program_verdict& judged : examined.programs) {
    for (doctor_report::problem& item : problems_of(judged, examined, of_old_driver))
      out.push_back(std::move(item));
    binary_is_judged = binary_is_judged || !judged.without_code.empty();
    is_of_one_file = is_of_one_file || judged.predicted->user.is_one_file;
  }
  add_install_problems(report, planned);
  for (const unsupported_model& model : examined.unsupported) out.push_back(to_problem(model));
  if (examined.binary && !binary_is_judged)
    add_binary_problems(out, *examined.binary, examined.seen);
  out = merged(std::move(out), is_of_one_file && examined.programs.size() == 1);
}

inline bool is_of_setting(const problem& warning) {
  using kind = problem_kind;
  return is_one_of(
      warning.kind,
      {kind::setting_missing, kind::setting_misspelt, kind::setting_has_tilde,
       kind::setting_has_wrong_separator, kind::setting_names_several, kind::setting_is_file,
       kind::setting_unreadable, kind::setting_has_no_library, kind::setting_has_no_packages,
       kind::setting_is_no_file, kind::setting_passed_over, kind::unknown_library_variable,
       kind::unknown_variable, kind::more_unusable_settings, kind::directory_passed_over});
}

inline void add_once(std::vector<std::string>& remarks, const string& remark) {
  if (!has_item(remarks, remark)) remarks.push_back(remark);
}

/// Of a plan that no program follows, only a mistaken setting needs action.
inline void list_remarks(doctor_report& report, const doctor_plan& planned) {
  for (const problem& warning : planned.chosen.warnings) {
    add_once(is_of_setting(warning) || planned.names_libraries ? report.warnings : report.notes,
             describe(warning));
  }
  for (const predicted_program& predicted : planned.list.programs) {
    const string label = printable(predicted.user.name) + ": ";
    if (!predicted.outcome.problems.empty()) continue;
    for (const problem& item : predicted.outcome.warnings) {
      string text = label + describe(item);
      if (item.kind == problem_kind::requirement_unmet)
        text +=
            ". Fix: " +
            describe(
                fixes_for_program_file(planned.list.world->search, predicted.user, item).front());
      if (item.kind == problem_kind::missing_from_wheel)
        text += ". Fix: " +
                describe(
                    fixes_for_other_file(planned.list.world->search, predicted.user, item).front());
      add_once(report.warnings, text);
    }
    for (const problem& item : predicted.outcome.notes)
      add_once(report.notes, label + describe(item));
  }
  for (const problem& item : find_other_copies(planned.surveyed))
    add_once(report.notes, describe(item));
}

inline void list_advised_warnings(doctor_report& report, const examination& examined) {
  for (const program_verdict& judged : examined.programs) {
    for (const version& capability : judged.only_by_ptx) {
      add_once(report.warnings,
               cat({printable(judged.predicted->user.name),
                    ": it has no machine code for a device of capability ", capability,
                    ". The driver has to compile its PTX, which takes minutes, and some kernels "
                    "may fail (CUDA_ERROR_INVALID_PTX)"}));
    }
  }
  for (const advised_warning& warning : examined.warnings) {
    const string label = warning.program.empty() ? "" : printable(warning.program) + ": ";
    const string advice = warning.advice ? ". Fix: " + describe(*warning.advice) : "";
    add_once(report.warnings, label + describe(warning.wrong) + advice);
  }
}

/// A program's file that is gone or unreadable is worth a warning, though others take its place.
inline void list_skipped(doctor_report& report, const program_list& list) {
  const auto add = [&](const problem& why) {
    report.skipped.push_back({why.file, describe_beside(why.file, why)});
  };
  for (const predicted_program& predicted : list.programs) {
    const program& user = predicted.user;
    for (const problem& why : user.skipped) add(why);
    const problem* lost = find_if(user.skipped, [](const problem& why) {
      return reason_of(why.kind) == reason::unreadable || why.kind == problem_kind::empty_file;
    });
    if (lost && !user.damage && !user.is_process && !user.is_from_conda)
      add_once(report.warnings,
               cat({printable(user.name), ": not all of it could be judged: ", describe(*lost)}));
  }
  for (const problem& why : list.skipped) add(why);
}

/// The directory that a wheel was unpacked in means nothing to its maintainer.
inline void name_members(doctor_report& report, const string& site) {
  const auto shorten = [&](std::string& text) {
    text = replaced(text, site + os::separators[0], "");
  };
  for (doctor_report::problem& item : report.problems) shorten(item.text);
  for (std::string& warning : report.warnings) shorten(warning);
  for (doctor_report::skipped_file& file : report.skipped) shorten(file.path);
}

/// For --strict.
inline void add_what_is_not_ok(doctor_report& report, const doctor_plan& planned) {
  constexpr const char* cause = "strict";
  for (const doctor_report::program& one : report.programs) {
    if (one.verdict == "unknown")
      report.problems.push_back({cause,
                                 cat({printable(one.name), " could not be judged"}),
                                 one.next_step,
                                 {},
                                 "",
                                 one.name,
                                 {one.name}});
  }
  const auto was_checked = [](const doctor_report::program& one) {
    return one.verdict != "no_cuda";
  };
  if (none_of(report.programs, was_checked) && !planned.names_libraries && report.problems.empty())
    report.problems.push_back({cause, "no package that uses CUDA was checked", ""});
  if (!report.warnings.empty() && report.problems.empty())
    report.problems.push_back({cause, "there are warnings", ""});
}

inline void trace_searches(const doctor_plan& planned) {
  trace_search(planned.chosen);
  for (const resolution& alone : planned.left_out) trace_search(alone);
}

inline doctor_report to_doctor_report(const doctor_plan& planned, const examination& examined) {
  doctor_report report;
  for (const program_verdict& judged : examined.programs) {
    report.programs.push_back(to_program(judged, examined));
  }
  list_problems(report, planned, examined);
  list_remarks(report, planned);
  list_advised_warnings(report, examined);
  list_skipped(report, planned.list);
  if (examined.options.is_strict) add_what_is_not_ok(report, planned);
  if (!examined.options.wheel.empty())
    name_members(report, planned.list.programs.front().user.site);
  report.support = examined.support;
  fill(report.driver, examined.seen.driver);
  report.devices = devices_of(examined.seen);
  report.installs = planned.surveyed.installs;
  if (!planned.chosen.error && examined.options.wheel.empty())
    report.chosen = to_plan(planned.chosen);
  for (const broken_file& broken : planned.surveyed.broken) {
    fill(report.rejected.emplace_back(), broken.rejected);
  }
  fill_each(report.conflicts, describe(examined.conflicts, examined.seen));
  report.summary = write_summary(report, examined);
  report.text =
      cat({report.summary, "\n", write_details(report, examined, planned.judges_programs())});
  return report;
}

CULOAD_END_DETAIL
