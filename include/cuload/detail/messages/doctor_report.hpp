// Fills in a doctor_report.
#pragma once

#include <cuload/detail/diagnose/doctor.hpp>
#include <cuload/detail/diagnose/load_fixes.hpp>

#include "cause_text.hpp"
#include "code_report.hpp"
#include "doctor_text.hpp"
#include "load_report.hpp"

CULOAD_BEGIN_DETAIL

using doctor_problems = std::vector<doctor_report::problem>;

inline void add_machine_problem(doctor_problems& out, const examination& examined) {
  const conclusion& concluded = examined.concluded;
  out.push_back({to_string(concluded.cause), describe(concluded.what, examined.seen),
                 describe(concluded.advice)});
}

/// The headline of its load_error, and its first fix.
inline void add_failed_plan(doctor_problems& out, const resolution& failed) {
  out.push_back({cause_name(failed), headline(failed), ""});
  const fixes advice = fixes_for(failed);
  if (!advice.empty()) out.back().fix = describe(advice.front());
}

inline void add_broken_file(doctor_problems& out, const broken_file& broken) {
  const problem& why = broken.rejected.why;
  std::string text = describe(why);
  if (subject_of(why).empty()) text = cat({printable(broken.rejected.path), " ", text});
  out.push_back({to_string(to_rejection(broken.rejected).reason), text, describe(broken.advice)});
}

inline void add_install_problems(doctor_problems& out, const doctor_plan& planned) {
  if (planned.chosen.error) add_failed_plan(out, planned.chosen);
  for (const broken_file& broken : planned.surveyed.broken) add_broken_file(out, broken);
  for (const resolution& alone : planned.left_out) {
    if (failure_is_a_defect(alone)) add_failed_plan(out, alone);
  }
  if (planned.nothing_to_plan) {
    out.push_back({"not_found", describe(problem(problem_kind::nothing_installed)),
                   describe(fix(fix_action::install_or_name_libraries))});
  }
}

inline void add_unsupported_model(doctor_problems& out, const unsupported_model& model) {
  strings libraries;
  for (const library_info& library : model.libraries) {
    libraries.push_back(cat({title(library.name), " ", library.version}));
  }
  const device& gpu = model.gpu;
  const std::string text = cat({"device ", gpu.index, " (", gpu.name, ", ", gpu.capability,
                                ") cannot run ", join(libraries, ", ")});
  out.push_back({to_string(cause::unsupported_device), printable(text), describe(*model.advice)});
}

inline void add_binary_problems(doctor_problems& out, const binary_examination& binary,
                                const evidence& seen) {
  for (std::size_t i = 0; i < binary.by_device.size(); ++i) {
    if (!cannot_run(binary.by_device[i])) continue;
    const code_verdict judged = to_verdict(binary.by_device[i]);
    const device& gpu = seen.devices[i];
    const std::string text = cat(
        {"device ", gpu.index, " (", gpu.name, ") cannot run ", binary.path, ": ", judged.reason});
    out.push_back({to_string(judged.verdict), printable(text), judged.fix});
  }
}

/// The gravest first.
inline doctor_problems list_problems(const doctor_plan& planned, const examination& examined) {
  doctor_problems out;
  if (machine_has_problem(examined)) add_machine_problem(out, examined);
  add_install_problems(out, planned);
  for (const unsupported_model& model : examined.unsupported) add_unsupported_model(out, model);
  if (examined.binary) add_binary_problems(out, *examined.binary, examined.seen);
  return out;
}

inline void trace_searches(const doctor_plan& planned) {
  trace_search(planned.chosen);
  for (const resolution& alone : planned.left_out) trace_search(alone);
}

inline doctor_report to_doctor_report(const doctor_plan& planned, const examination& examined) {
  doctor_report report;
  report.problems = list_problems(planned, examined);
  report.driver = examined.seen.driver;
  report.devices = devices_of(examined.seen);
  report.installs = planned.surveyed.installs;
  if (!planned.chosen.error) report.chosen = to_plan(planned.chosen);
  for (const broken_file& broken : planned.surveyed.broken) {
    report.rejected.push_back(to_rejection(broken.rejected));
  }
  report.conflicts = describe(examined.conflicts, examined.seen);
  report.text = write_doctor(report, examined);
  return report;
}

CULOAD_END_DETAIL
