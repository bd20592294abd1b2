// cuload doctor.
#include <algorithm>

#include "commands.hpp"
#include "doctor/machine/settings.hpp"
#include "host.hpp"
#include "listing.hpp"
#include "output.hpp"

namespace cli {
namespace {

using cuload::doctor_report;

using cuload::detail::doctor_settings;
using cuload::detail::doctor_step;
using cuload::detail::driver_failure;

struct step_limit {
  const char* work;
  unsigned seconds;
};

// In the order of doctor_step. cuInit is slow on a cold machine with many GPUs. The other steps
// only read files, and their limit is for a mount that has hung, not for one that is slow.
constexpr step_limit step_limits[] = {
    {"reading the installed libraries", 600},
    {"reading the installed packages", 600},
    {"starting the driver", 60},
    {"reading the libraries' device code", 600},
};

/// Adds the broken files that the plan's own list does not have.
void add_rejections(output& out, const std::vector<cuload::rejection>& rejected) {
  json& listed = out.data["rejected"];
  for (const cuload::rejection& rejection : rejected) {
    const auto is_same_file = [&](const json& other) { return other["path"] == rejection.path; };
    if (std::none_of(listed.begin(), listed.end(), is_same_file)) {
      listed.push_back(to_json(rejection));
    }
  }
}

void add_device_code(output& out, const doctor_report& report, const std::string& binary) {
  const cuload::result<cuload::code_inventory> code = cuload::try_device_code(binary);
  if (!code) return;
  out.data["code"] = to_json(code->entries());
  for (std::size_t i = 0; i < report.devices.size(); ++i) {
    const cuload::code_verdict judged =
        code->judge(report.devices[i].capability, report.driver.cuda);
    out.data["devices"][i]["verdict"] = to_string(judged.verdict);
  }
}

void describe_in_json(output& out, const options& given, const doctor_report& report) {
  if (report.chosen) out.set_plan(*report.chosen);
  // The report's text has the warnings already.
  if (given.format == output_format::json) {
    out.add_warnings(report.warnings);
    if (report.chosen && report.programs.empty()) out.add_warnings(report.chosen->warnings());
  }
  add_rejections(out, report.rejected);
  out.data["programs"] = to_json(report.programs);
  out.data["problems"] = to_json(report.problems);
  out.data["driver"] = to_json(report.driver);
  out.data["devices"] = to_json(report.devices);
  out.data["installs"] = to_json(report.installs);
  out.data["conflicts"] = report.conflicts;
  out.data["notes"] = report.notes;
  out.data["summary"] = report.summary;
  if (given.request.binary) add_device_code(out, report, *given.request.binary);
}

/// Without this, "no problem found" would reassure someone who has asked in the wrong environment.
std::string remark_on_no_program(const options& given, const doctor_report& report) {
  const bool names_something =
      given.request.binary || !given.request.libraries.empty() || given.search.only_named;
  if (names_something || !report.programs.empty()) return {};
  const std::string python = given.request.fresh_program.value_or("");
  return "no package that uses CUDA was found" +
         (python.empty() ? "" : " for " + cuload::printable(python)) +
         ". To judge one, name it with --for, or its Python with --python\n";
}

void describe_in_text(output& out, const options& given, const doctor_report& report) {
  out.text = remark_on_no_program(given, report);
  out.text += (given.verbose ? report.text : report.summary) + '\n';
  if (!given.verbose || !report.chosen) return;
  const cuload::plan& plan = *report.chosen;
  out.text += list_plan(plan.libraries(), plan.files(), listing_style::table);
  out.text += list_search(given, plan.rejected(), plan.searched());
}

/// `cuload doctor torch` asks for a library, where a package was probably meant.
cuload::failure with_hint_at_package(cuload::failure failure, const options& given,
                                     const cuload::search_path& paths) {
  if (given.request.binary || given.request.libraries.size() != 1) return failure;
  const std::string& name = given.request.libraries.front().name;
  const bool may_be_file = name.find_first_of("./\\") != std::string::npos;
  if (!may_be_file && cuload::try_find_programs(paths, cuload::request{}.for_binary(name))) {
    // The last line is cuload's version.
    failure.message.insert(
        failure.message.rfind('\n'),
        "\nfix: for the package, run cuload doctor --for " + cuload::printable(name));
  }
  return failure;
}

exit_status print_report(const options& given, const cuload::search_path& paths,
                         const doctor_settings& how) {
  output out;
  const auto report = cuload::detail::run_doctor(paths, make_request(given.request), how);
  if (!report) {
    out.fail(with_hint_at_package(report.error(), given, paths));
    return out.print(given.format);
  }
  describe_in_json(out, given, *report);
  describe_in_text(out, given, *report);
  if (!report->problems.empty()) {
    out.fail_as_described_in_text(report->problems.front().cause, report->text);
  }
  return out.print(given.format);
}

child_outcome report_in_child(const options& given, const cuload::search_path& paths,
                              driver_failure earlier_try) {
  return run_in_child_process([&](const step_starter& begin_step) {
    doctor_settings how;
    how.needs_gpu = given.needs_gpu;
    how.earlier_try = earlier_try;
    how.on_step = [&](doctor_step step) {
      const int index = static_cast<int>(step);
      begin_step(index, step_limits[index].seconds);
    };
    return print_report(given, paths, how);
  });
}

exit_status print_unfinished(const options& given, const child_failure& failure) {
  const step_limit& step = step_limits[failure.step];
  std::string message =
      std::string("nothing could be judged: the doctor crashed while ") + step.work;
  if (failure.timed_out) {
    message = std::string("nothing could be judged: ") + step.work + " took more than " +
              std::to_string(step.seconds) +
              " seconds\nfix: check the disks and network mounts on the search path";
  }
  output out;
  out.fail_with_problem("unfinished", message);
  return out.print(given.format);
}

}  // namespace

exit_status run_doctor(const options& given, const cuload::search_path& paths) {
  // A broken driver can crash or hang the process that calls it. The second try does without it.
  child_outcome outcome = report_in_child(given, paths, driver_failure::none);
  const auto* first = std::get_if<child_failure>(&outcome);
  if (first && first->step == static_cast<int>(doctor_step::driver)) {
    outcome = report_in_child(given, paths,
                              first->timed_out ? driver_failure::no_answer : driver_failure::crash);
  }
  if (const auto* failure = std::get_if<child_failure>(&outcome))
    return print_unfinished(given, *failure);
  return std::get<exit_status>(outcome);
}

}  // namespace cli
