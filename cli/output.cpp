#include "output.hpp"

#include <algorithm>
#include <cstdio>

#include "host.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

constexpr const char* invalid_request = "invalid_request";

json text_to_json(const std::string& text) {
  if (text.empty()) return nullptr;
  return text;
}

json size_to_json(const std::optional<std::uint64_t>& bytes) {
  if (!bytes) return nullptr;
  return *bytes;
}

json device_memory_to_json(const cuload::device_memory& memory) {
  json processes = json::array();
  for (const cuload::process_memory& process : memory.processes) {
    processes.push_back(
        {{"pid", process.pid}, {"name", process.name}, {"bytes", size_to_json(process.bytes)}});
  }
  return {{"free", size_to_json(memory.free)},
          {"total", size_to_json(memory.total)},
          {"shared_with_host", memory.shared_with_host},
          {"processes", processes}};
}

json memory_state_to_json(const cuload::memory_state& memory) {
  json state = device_memory_to_json(memory);
  state["host_available"] = size_to_json(memory.host_available);
  state["host_total"] = size_to_json(memory.host_total);
  state["address_space_limit"] = size_to_json(memory.address_space_limit);
  state["container_limit"] = size_to_json(memory.container_limit);
  state["live_handles"] = memory.live_handles;
  return state;
}

/// All ASCII, so that no file name can reach a terminal as a control sequence.
std::string format_json(const json& data) {
  constexpr int indent = 2;
  return data.dump(indent, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace);
}

}  // namespace

json cuda_major_to_json(int major) {
  if (major == 0) return nullptr;
  return major;
}

json to_json(const cuload::version& version) {
  if (!version.known()) return nullptr;
  return version.str();
}

json to_json(const cuload::library_info& library) {
  return {{"name", library.name},
          {"path", library.path},
          {"soname", library.soname},
          {"version", to_json(library.version)},
          {"source", to_string(library.source)}};
}

json to_json(const cuload::file_info& file) {
  return {{"name", file.name},
          {"kind", to_string(file.kind)},
          {"path", file.path},
          {"version", to_json(file.version)},
          {"source", to_string(file.source)},
          {"include_directories", file.include_directories}};
}

json to_json(const cuload::rejection& rejection) {
  return {{"name", rejection.name},
          {"path", rejection.path},
          {"reason", to_string(rejection.reason)},
          {"detail", rejection.detail},
          {"version", to_json(rejection.version)},
          {"source", to_string(rejection.source)},
          {"near_miss", rejection.near_miss}};
}

json to_json(const cuload::searched_place& location) {
  return {{"source", to_string(location.source)}, {"path", location.path}, {"note", location.note}};
}

json to_json(const cuload::driver_info& driver) {
  json path = nullptr;
  if (!driver.path.empty()) path = driver.path;
  return {{"path", path},
          {"version", to_json(driver.version)},
          {"cuda", to_json(driver.cuda)},
          {"kernel_module", to_json(driver.kernel_module)}};
}

json to_json(const cuload::device& device) {
  return {{"index", device.index},
          {"name", device.name},
          {"capability", to_json(device.capability)},
          {"uuid", device.uuid},
          {"memory", device_memory_to_json(device.memory)}};
}

json to_json(const cuload::code_entry& entry) {
  return {{"kind", entry.kind},
          {"arch", entry.arch},
          {"count", entry.count},
          {"ptx_version", to_json(entry.ptx_version)}};
}

json to_json(const cuload::doctor_report::install& install) {
  return {{"source", to_string(install.source)},
          {"path", install.path},
          {"cuda", cuda_major_to_json(install.cuda)},
          {"libraries", to_json(install.libraries)}};
}

json to_json(const cuload::doctor_report::problem& problem) {
  return {{"cause", problem.cause},
          {"message", problem.text},
          {"fix", problem.fix},
          {"other_fixes", problem.other_fixes},
          {"next_step", text_to_json(problem.next_step)},
          {"program", text_to_json(problem.program)},
          {"programs", problem.programs}};
}

json to_json(const cuload::doctor_report::skipped_file& file) {
  return {{"path", file.path}, {"reason", file.reason}};
}

json to_json(const cuload::doctor_report::mapped_library& library) {
  return {{"name", library.name},
          {"path", library.path},
          {"version", to_json(library.version)},
          {"rule", library.rule},
          {"at_start", library.at_start}};
}

json to_json(const cuload::doctor_report::program& program) {
  return {{"name", program.name},
          {"version", text_to_json(program.version)},
          {"cuda", cuda_major_to_json(program.cuda)},
          {"verdict", program.verdict},
          {"reason", text_to_json(program.reason)},
          {"next_step", text_to_json(program.next_step)},
          {"evidence", program.evidence},
          {"by_device", program.by_device},
          {"libraries", to_json(program.libraries)}};
}

output::output()
    : data({{"schema", 1},
            {"ok", true},
            {"cuda", nullptr},
            {"libraries", json::array()},
            {"files", json::array()},
            {"rejected", json::array()},
            {"warnings", json::array()},
            {"error", nullptr}}) {}

void output::set_plan(const cuload::plan& plan) {
  data["cuda"] = cuda_major_to_json(plan.cuda());
  data["libraries"] = to_json(plan.libraries());
  data["files"] = to_json(plan.files());
  data["rejected"] = to_json(plan.rejected());
  data["searched"] = to_json(plan.searched());
}

void output::add_warning(const std::string& warning) {
  json& warnings = data["warnings"];
  const bool is_new = std::find(warnings.begin(), warnings.end(), warning) == warnings.end();
  if (is_new) warnings.push_back(warning);
}

void output::add_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) add_warning(warning);
}

void output::fail(const cuload::failure& failure) {
  exit_status status = exit_status::problem_found;
  if (failure.cause == invalid_request) status = exit_status::usage_error;
  set_error(failure.cause, failure.message, status);

  if (failure.cuda != 0) data["cuda"] = failure.cuda;
  if (failure.kind == cuload::failure::category::load) add_search_details(failure);
  if (failure.diagnosis && failure.memory) add_handle_details(failure);
}

void output::fail_with_problem(const std::string& cause, const std::string& message) {
  set_error(cause, message, exit_status::problem_found);
}

void output::fail_with_unlistable_path(const std::string& path) {
  fail_with_problem(
      "unlistable_path",
      cuload::printable(path) +
          " cannot be printed in a form that works: a character in it has a special meaning in "
          "such a list\nfix: search it through a symbolic link with a plain name, or use --json");
}

void output::fail_with_usage_error(const std::string& message) {
  set_error(invalid_request, cuload::printable(message), exit_status::usage_error);
}

void output::fail_as_described_in_text(const std::string& cause, const std::string& message) {
  fail_with_problem(cause, message);
  error_is_in_text_ = true;
}

exit_status output::print(output_format format) const {
  if (format == output_format::json) {
    print_lines(stdout, format_json(data));
  } else {
    print_lines(stdout, text);
    for (const json& warning : data["warnings"]) {
      print_lines(stderr, "warning: " + warning.get<std::string>());
    }
    if (status_ != exit_status::success && !error_is_in_text_) {
      print_lines(stderr, "error: " + data["error"]["message"].get<std::string>());
    }
  }
  if (std::ferror(stdout) != 0) return exit_status::problem_found;
  return status_;
}

void output::set_error(const std::string& cause, const std::string& message, exit_status status) {
  status_ = status;
  data["ok"] = false;
  data["error"] = {{"cause", cause}, {"message", message}};
}

void output::add_search_details(const cuload::failure& failure) {
  data["libraries"] = json::array();
  data["rejected"] = to_json(failure.rejected);
  data["searched"] = to_json(failure.searched);
  add_warnings(failure.warnings);
}

void output::add_handle_details(const cuload::failure& failure) {
  const cuload::diagnosis& diagnosis = *failure.diagnosis;
  data["error"].update({{"call", failure.call},
                        {"status", failure.status},
                        {"status_name", failure.status_name},
                        {"fix", diagnosis.fix},
                        {"suspects", diagnosis.suspects},
                        {"ruled_out", diagnosis.ruled_out},
                        {"memory", memory_state_to_json(*failure.memory)}});
  data["driver"] = to_json(diagnosis.driver);
  data["devices"] = to_json(diagnosis.devices);
}

exit_status print_out_of_memory(output_format format) {
  const std::optional<std::uint64_t> limit = memory_limit_mib();
  output out;
  out.fail_with_problem(
      "unfinished",
      "cuload ran out of memory" +
          (limit ? ", which ulimit keeps to " + std::to_string(*limit) + " MiB" : "") +
          "\nfix: allow it more, or name one package with --for");
  return out.print(format);
}

}  // namespace cli
