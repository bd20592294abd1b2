// cuload doctor.
#include <algorithm>

#include "commands.hpp"
#include "host.hpp"
#include "listing.hpp"
#include "output.hpp"

namespace cli {
namespace {

using cuload::doctor_report;

// cuInit is slow on a cold machine with many GPUs.
constexpr unsigned driver_timeout_seconds = 30;

std::string describe(const child_failure& failure) {
  switch (failure.kind) {
    case child_failure::category::exited: return "ended the process";
    case child_failure::category::crashed: return "crashed (" + failure.signal_name + ')';
    case child_failure::category::timed_out: break;
  }
  return "did not answer in " + std::to_string(driver_timeout_seconds) + " seconds";
}

/// Puts the failure of the first try ahead of a report that was made without the driver.
void add_driver_failure(doctor_report& report, const child_failure& failure) {
  doctor_report::problem problem;
  problem.cause = to_string(cuload::reason::load_failed);
  problem.text = "the driver or NVML " + describe(failure) + " when it was called";
  problem.fix = "reinstall NVIDIA's driver, and reboot";

  std::string heading = "problems\n";
  heading += "  " + problem.cause + ": " + problem.text + '\n';
  heading += "    fix: " + problem.fix + "\n\n";
  heading += "The rest was checked without the driver.\n";
  report.text.insert(0, heading);
  report.problems.insert(report.problems.begin(), problem);
}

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
  if (report.chosen) {
    out.set_plan(*report.chosen);
    // The report's text has these warnings already.
    if (given.format == output_format::json) out.add_warnings(report.chosen->warnings());
  }
  add_rejections(out, report.rejected);
  out.data["driver"] = to_json(report.driver);
  out.data["devices"] = to_json(report.devices);
  out.data["installs"] = to_json(report.installs);
  out.data["problems"] = to_json(report.problems);
  out.data["conflicts"] = report.conflicts;
  if (given.request.binary) add_device_code(out, report, *given.request.binary);
}

void describe_in_text(output& out, const options& given, const doctor_report& report) {
  out.text = report.text + '\n';
  if (!given.verbose || !report.chosen) return;
  const cuload::plan& plan = *report.chosen;
  out.text += list_libraries(plan.libraries(), listing_style::table);
  out.text += list_search(given, plan.rejected(), plan.searched());
}

/// `earlier_failure` is what became of an earlier try. If there is one, the driver is not called.
exit_status print_report(const options& given, const cuload::search_path& paths,
                         const std::optional<child_failure>& earlier_failure) {
  output out;
  const bool ask_driver = !earlier_failure;
  auto report = cuload::try_doctor(paths, make_request(given.request), ask_driver);
  if (!report) {
    out.fail(report.error());
    return out.print(given.format);
  }
  if (earlier_failure) add_driver_failure(*report, *earlier_failure);

  describe_in_json(out, given, *report);
  describe_in_text(out, given, *report);
  if (!report->problems.empty()) {
    out.fail_as_described_in_text(report->problems.front().cause, report->text);
  }
  return out.print(given.format);
}

}  // namespace

exit_status run_doctor(const options& given, const cuload::search_path& paths) {
  // A broken driver can crash or hang the process that calls it.
  const auto with_driver = [&] { return print_report(given, paths, std::nullopt); };
  const child_outcome outcome = run_in_child_process(with_driver, driver_timeout_seconds);
  if (const auto* failure = std::get_if<child_failure>(&outcome)) {
    return print_report(given, paths, *failure);
  }
  return std::get<exit_status>(outcome);
}

}  // namespace cli
