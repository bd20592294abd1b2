// cuload archs.
#include <algorithm>
#include <cuload/detail/base/text.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

struct judged_device {
  cuload::device device;
  cuload::code_verdict result;
};

/// "8.6" of "8.6", "86" of "sm_86" and "90" of "compute_90a". Empty for any other form.
std::string number_in_capability(const std::string& text) {
  constexpr const char* digits = "0123456789";
  constexpr const char* prefix_characters = "smcoputeSMCOPUTE_-";  // those of sm_ and compute_
  constexpr const char* suffix_characters = "af";
  const std::size_t start = text.find_first_of(digits);
  if (start == std::string::npos) return {};
  const std::size_t end = text.find_last_of(digits) + 1;
  const bool has_valid_prefix = text.find_first_not_of(prefix_characters) == start;
  const bool has_valid_suffix = text.find_first_not_of(suffix_characters, end) == std::string::npos;
  if (!has_valid_prefix || !has_valid_suffix) return {};
  return text.substr(start, end - start);
}

/// Unknown if `text` is no compute capability.
cuload::version parse_capability(const std::string& text) {
  const cuload::version number = cuload::version::parse(number_in_capability(text));
  const bool has_patch = number[2] >= 0;
  if (!number.known() || has_patch) return {};

  int major = number[0];
  int minor = number[1];
  if (minor < 0) {
    // With no dot, 9 means 9.0 and 86 means 8.6.
    constexpr int first_number_with_minor = 20;
    minor = 0;
    if (major >= first_number_with_minor) {
      minor = major % 10;
      major /= 10;
    }
  }
  // 860 is how __CUDA_ARCH__ has 8.6, and must not be read as 86.0.
  constexpr int largest_major = 29;
  if (major < 1 || major > largest_major || minor > 9) return {};
  return cuload::version{major, minor};
}

/// Unknown if `text` is no CUDA release. A driver's own version, such as 550.54, is none.
cuload::version parse_cuda_release(const std::string& text) {
  const cuload::version release = cuload::version::parse(text);
  if (release[0] > 99) return {};
  return release;
}

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const std::string_view item : cuload::detail::split(list, ", ")) items.emplace_back(item);
  }
  return items;
}

std::optional<std::string> find_usage_error(const archs_options& given) {
  for (const std::string& list : given.capabilities) {
    const std::vector<std::string> items = split_at_commas({list});
    for (const std::string& text : items.empty() ? std::vector<std::string>{list} : items) {
      const bool has_decimal_comma = text.size() == 1 && items.size() > 1;
      if (parse_capability(text).known() && !has_decimal_comma) continue;
      return '"' + (has_decimal_comma ? list : text) +
             "\" is not a compute capability. Write 8.6, 86 or sm_86";
    }
  }
  if (!given.driver_cuda.empty() && !parse_cuda_release(given.driver_cuda).known()) {
    return '"' + given.driver_cuda +
           "\" is not a release of CUDA. Write it as nvidia-smi does: 12.4";
  }
  return std::nullopt;
}

cuload::gpu_survey named_devices(const std::vector<std::string>& capabilities) {
  cuload::gpu_survey survey;
  for (const std::string& text : split_at_commas(capabilities)) {
    cuload::device device;
    device.index = static_cast<int>(survey.devices.size());
    device.capability = parse_capability(text);
    device.name = "sm_" + std::to_string(device.capability[0] * 10 + device.capability[1]);
    survey.devices.push_back(device);
  }
  return survey;
}

/// The devices of --device, or else those of this machine.
cuload::gpu_survey devices_to_judge(output& out, const archs_options& given,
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

std::string list_verdicts(const archs_options& given, const std::vector<judged_device>& devices) {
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

void describe_verdicts(output& out, const archs_options& given, const cuload::search_path& paths,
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

  const cuload::result<cuload::code_inventory> code = cuload::try_device_code(given.archs.file);
  const std::optional<std::string> usage_error = find_usage_error(given.archs);
  // With no --device, a file that cannot be read is reported before a wrong --driver-cuda.
  const bool file_comes_first = !code && given.archs.capabilities.empty();
  if (usage_error && !file_comes_first) {
    out.fail_with_usage_error(*usage_error);
  } else if (!code) {
    out.fail(code.error());
  } else {
    describe_code(out, *code);
    describe_verdicts(out, given.archs, paths, *code);
  }
  return out.print(given.format);
}

}  // namespace cli
