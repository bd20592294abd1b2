// cuload archs.
#include <algorithm>

#include "commands.hpp"
#include "fleet.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

struct judged_device {
  cuload::device device;
  cuload::code_verdict result;
};

/// The devices of --device, or else those of this machine.
cuload::gpu_survey devices_to_judge(output& out, const fleet_options& given,
                                    const cuload::search_path& paths) {
  if (!given.capabilities.empty()) return named_devices(given.capabilities);
  const cuload::result<cuload::gpu_survey> survey = cuload::try_survey(paths);
  if (survey) return *survey;
  out.add_warning("there is no device to check (" + survey.error().cause +
                  "); name one, as in --device 8.6");
  return {};
}

std::string list_code(const std::string& title, const std::vector<cuload::code_entry>& entries) {
  const std::string heading = cuload::printable(title) + '\n';
  if (entries.empty()) return heading + "  no device code in its standard sections\n";
  std::vector<table_row> rows;
  for (const cuload::code_entry& entry : entries) {
    table_row row = {"  " + entry.kind, entry.arch, std::to_string(entry.count)};
    if (entry.ptx_version.known()) row.push_back("PTX " + entry.ptx_version.str());
    rows.push_back(row);
  }
  return heading + format_table(rows);
}

void describe_code(output& out, const cuload::code_inventory& code) {
  out.data["code"] = to_json(code.entries());
  out.data["relocatable_code"] = to_json(code.relocatable());
  out.text = list_code(code.path(), code.entries());
  if (!code.relocatable().empty()) {
    out.text += list_code("relocatable code that its device link left in it", code.relocatable());
  }
}

json verdict_to_json(const judged_device& judged) {
  json device = to_json(judged.device);
  device["verdict"] = to_string(judged.result.verdict);
  device["reason"] = judged.result.reason;
  device["fix"] = judged.result.fix;
  return device;
}

std::string list_verdicts(const fleet_options& given, const std::vector<judged_device>& devices) {
  const bool are_real_devices = given.capabilities.empty();
  std::vector<table_row> rows = {{"device", "capability", "verdict", "reason"}};
  for (const auto& [device, result] : devices) {
    std::string label = device.name;
    if (are_real_devices) label = std::to_string(device.index) + ' ' + device.name;
    rows.push_back({label, device.capability.str(), to_string(result.verdict), result.reason});
  }
  return format_table(rows);
}

std::string list_distinct_fixes(const std::vector<judged_device>& devices) {
  std::vector<std::string> listed;
  std::string text;
  for (const judged_device& judged : devices) {
    const std::string& fix = judged.result.fix;
    if (fix.empty() || std::find(listed.begin(), listed.end(), fix) != listed.end()) continue;
    listed.push_back(fix);
    text += "fix: " + fix + '\n';
  }
  return text;
}

/// A `partial` verdict is a warning, and `cannot_run` is a failure.
void report_bad_verdicts(output& out, const std::string& path,
                         const std::vector<judged_device>& devices) {
  std::string message;
  for (const auto& [device, result] : devices) {
    if (result.verdict == cuload::verdict::partial) {
      out.add_warning(device.name + ": " + result.reason);
    }
    if (result.verdict == cuload::verdict::cannot_run) {
      if (!message.empty()) message += '\n';
      message += cuload::printable(device.name + " cannot run " + path);
      message += ": " + result.reason + "\nfix: " + result.fix;
    }
  }
  if (!message.empty()) {
    out.fail_as_described_in_text(to_string(cuload::verdict::cannot_run), message);
  }
}

void describe_verdicts(output& out, const fleet_options& given, const cuload::search_path& paths,
                       const cuload::code_inventory& code) {
  cuload::gpu_survey survey = devices_to_judge(out, given, paths);
  if (survey.devices.empty()) return;
  if (!given.driver_cuda.empty()) survey.driver.cuda = parse_cuda_release(given.driver_cuda);

  std::vector<judged_device> devices;
  for (const cuload::device& device : survey.devices) {
    devices.push_back({device, code.judge(device.capability, survey.driver.cuda)});
    out.data["devices"].push_back(verdict_to_json(devices.back()));
  }
  out.text += '\n' + list_verdicts(given, devices) + list_distinct_fixes(devices);
  report_bad_verdicts(out, code.path(), devices);
}

}  // namespace

exit_status run_archs(const options& given, const cuload::search_path& paths) {
  output out;
  out.data["devices"] = json::array();
  out.data["code"] = json::array();

  const cuload::result<cuload::code_inventory> code = cuload::try_device_code(given.archs_file);
  const std::optional<std::string> usage_error = find_usage_error(given.fleet);
  // With no --device, a file that cannot be read is reported before a wrong --driver-cuda.
  const bool file_comes_first = !code && given.fleet.capabilities.empty();
  if (usage_error && !file_comes_first) {
    out.fail_with_usage_error(*usage_error);
  } else if (!code) {
    out.fail(code.error());
  } else {
    describe_code(out, *code);
    describe_verdicts(out, given.fleet, paths, *code);
  }
  return out.print(given.format);
}

}  // namespace cli
