#include "commands.hpp"

#include <algorithm>

#include "host.hpp"

namespace cli {
namespace {

json major_or_null(int cuda) { return cuda != 0 ? json(cuda) : json(); }

void describe_plan(output& out, const cuload::plan& plan) {
  out.data["cuda"] = major_or_null(plan.cuda());
  out.data["libraries"] = to_json(plan.libraries());
  out.data["rejected"] = to_json(plan.rejected());
  out.data["searched"] = to_json(plan.searched());
}

std::string list_libraries(output& out, const options& given,
                           const std::vector<cuload::library_info>& libraries) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> folders;
  std::string joined;
  rows.reserve(libraries.size());
  for (const cuload::library_info& library : libraries) {
    rows.push_back(given.print_paths
                       ? std::vector{library.path}
                       : std::vector<std::string>{library.name, library.version.str(),
                                                  to_string(library.source), library.path});
  }
  // The driver's folder is often the system's, with other copies that must not come first.
  std::vector<cuload::library_info> ordered = libraries;
  std::stable_partition(ordered.begin(), ordered.end(), [](const cuload::library_info& library) {
    return library.source != cuload::source::system && library.name != "driver";
  });
  for (const cuload::library_info& library : ordered) {
    const std::string folder = library.path.substr(0, library.path.find_last_of(path_separators));
    if (std::find(folders.begin(), folders.end(), folder) != folders.end()) continue;
    if (given.print_dirs && folder.find(list_separator) != std::string::npos)
      out.warn({"the system loader would split " + cuload::printable(folder) + " in two"});
    joined.append(folders.empty() ? "" : list_separator).append(folder);
    folders.push_back(folder);
  }
  if (rows.empty() && !given.print_paths && !given.print_dirs)
    return "there is nothing to preload\n";
  return table(given.print_dirs ? std::vector<std::vector<std::string>>{{joined}} : rows);
}

/// The refusals, and with --verbose every place searched.
std::string list_search(const options& given, const std::vector<cuload::rejection>& rejected,
                        const std::vector<cuload::searched_place>& searched) {
  if (given.print_paths || given.print_dirs) return {};
  std::vector<std::vector<std::string>> rows;
  for (const cuload::rejection& item : rejected) {
    // A copy for another CUDA is no news.
    if (!given.verbose && (item.reason == cuload::reason::wrong_cuda || rows.size() == 5)) continue;
    const bool whole = item.detail.find(item.path) != std::string::npos;
    std::vector<std::string> row = {"passed over", to_string(item.reason),
                                    whole ? item.detail : item.path + ' ' + item.detail};
    if (rows.empty() || rows.back() != row) rows.push_back(std::move(row));
  }
  for (const cuload::searched_place& where : searched) {
    if (given.verbose)
      rows.push_back(
          {"searched", to_string(where.source),
           where.path + (where.note.empty() || where.path.empty() ? "" : ": ") + where.note});
  }
  return table(rows);
}

void start(output& out, const options& given, const cuload::loaded_set& loaded) {
  std::vector<cuload::loaded_library> named;
  for (const std::string& name : given.names) {
    const auto library = loaded.try_get(name);
    if (!library) return out.fail(library.error());
    named.push_back(*library);
  }
  for (const cuload::loaded_library& library : given.binary ? loaded.libraries() : named) {
    const cuload::result<void> started = cuload::try_start(library);
    if (!started) return out.fail(started.error());
    out.text += cuload::printable(library.name()) + " started\n";
  }
  // A library opens the driver by name, whatever --only says.
  cuload::search_path paths = given.paths;
  if (const auto machine = cuload::try_survey(paths.append(cuload::search_path::defaults()))) {
    out.data["driver"] = to_json(machine->driver);
    out.data["devices"] = to_json(machine->devices);
  }
}

/// "8.6", "86", "sm_86" or "compute_90a".
cuload::version parse_capability(const std::string& text) {
  const std::size_t first = text.find_first_of("0123456789");
  const std::size_t last = text.find_last_of("0123456789");
  if (first == std::string::npos || text.find_first_not_of("smcoputeSMCOPUTE_-") < first ||
      text.find_first_not_of("af", last + 1) != std::string::npos)
    return {};
  cuload::version found = cuload::version::parse(text.substr(first, last + 1 - first));
  if (found.known() && found[1] < 0)
    found = found[0] < 20 ? cuload::version{found[0], 0}
                          : cuload::version{found[0] / 10, found[0] % 10};
  return found[0] >= 1 && found[0] < 100 && found[1] <= 9 && found[2] < 0 ? found
                                                                          : cuload::version{};
}

std::string list_code(const std::string& title, const std::vector<cuload::code_entry>& entries) {
  std::vector<std::vector<std::string>> rows;
  for (const cuload::code_entry& entry : entries) {
    rows.push_back({"  " + entry.kind, entry.arch, std::to_string(entry.count)});
    if (entry.ptx_version.known()) rows.back().push_back("PTX " + entry.ptx_version.str());
  }
  return cuload::printable(title) + '\n' +
         (rows.empty() ? "  no device code in its standard sections\n" : table(rows));
}

/// The devices named on the line, or else the machine's.
cuload::gpu_survey devices_to_judge(output& out, const options& given) {
  cuload::gpu_survey machine;
  if (given.devices.empty()) {
    const auto found = cuload::try_survey(given.paths);
    if (found) machine = *found;
    if (!found)
      out.warn({"there is no device to judge (" + found.error().cause +
                "); name one, as in --device 8.6"});
  }
  for (const std::string& text : given.devices) {
    const cuload::version capability = parse_capability(text);
    if (!capability.known())
      out.fail(
          "invalid_request",
          '"' + cuload::printable(text) + "\" is not a compute capability. Write 8.6, 86 or sm_86",
          2);
    machine.devices.push_back({static_cast<int>(machine.devices.size()),
                               "sm_" + std::to_string(capability[0] * 10 + capability[1]),
                               capability,
                               "",
                               {}});
  }
  if (!given.driver_cuda.empty()) {
    machine.driver.cuda = cuload::version::parse(given.driver_cuda);
    if (!machine.driver.cuda.known() || machine.driver.cuda[0] > 99) {
      out.fail("invalid_request",
               '"' + cuload::printable(given.driver_cuda) +
                   "\" is not a release of CUDA. Write it as nvidia-smi does: 12.4",
               2);
    }
  }
  return machine;
}

}  // namespace

output find_load_init(const options& given) {
  output out;
  if (given.command == "init") out.data["devices"] = json::array();
  const cuload::resolver resolver{given.paths};
  const auto plan = resolver.try_resolve(given.request());
  if (!plan) {
    out.fail(plan.error());
    if (given.verbose) out.text = list_search(given, plan.error().rejected, plan.error().searched);
    return out;
  }
  describe_plan(out, *plan);
  out.warn(plan->warnings());
  const std::string search = list_search(given, plan->rejected(), plan->searched());
  if (given.command == "find") {
    out.text = list_libraries(out, given, plan->libraries()) + search;
    return out;
  }
  const auto loaded = resolver.try_load(*plan);
  if (!loaded) {
    out.fail(loaded.error());
    return out;
  }
  std::vector<cuload::library_info> libraries;
  for (const cuload::loaded_library& library : loaded->libraries())
    libraries.push_back(library.info());
  out.data["cuda"] = major_or_null(loaded->cuda());
  out.data["libraries"] = to_json(libraries);
  out.warn(loaded->warnings());
  out.text = list_libraries(out, given, libraries) + search;
  if (given.command == "init") start(out, given, *loaded);
  return out;
}

output doctor(const options& given, const std::string& accident) {
  output out;
  auto report = cuload::try_doctor(given.paths, given.request(), accident.empty());
  if (!report) {
    out.fail(report.error());
    return out;
  }
  if (!accident.empty()) {
    const cuload::doctor_report::problem problem = {
        "load_failed", "the driver or NVML " + accident + " when it was asked",
        "reinstall NVIDIA's driver, and reboot"};
    report->problems.insert(report->problems.begin(), problem);
    report->text = "problems\n  load_failed: " + problem.text + "\n    fix: " + problem.fix +
                   report->text.substr(report->text.find('\n'));
  }
  if (report->chosen) describe_plan(out, *report->chosen);
  if (report->chosen && given.json) out.warn(report->chosen->warnings());
  for (const cuload::rejection& item : report->rejected) {
    json& listed = out.data["rejected"];
    if (std::none_of(listed.begin(), listed.end(),
                     [&](const json& other) { return other["path"] == item.path; }))
      listed.push_back(to_json(item));
  }
  out.data.update({{"driver", to_json(report->driver)},
                   {"devices", to_json(report->devices)},
                   {"installs", json::array()},
                   {"problems", json::array()},
                   {"conflicts", report->conflicts}});
  for (const auto& install : report->installs) {
    out.data["installs"].push_back({{"source", to_string(install.source)},
                                    {"path", install.path},
                                    {"cuda", major_or_null(install.cuda)},
                                    {"libraries", to_json(install.libraries)}});
  }
  for (const auto& problem : report->problems)
    out.data["problems"].push_back(
        {{"cause", problem.cause}, {"message", problem.text}, {"fix", problem.fix}});
  if (const auto code = cuload::try_device_code(given.binary.value_or(""))) {
    out.data["code"] = to_json(code->entries());
    for (std::size_t i = 0; i < report->devices.size(); ++i) {
      out.data["devices"][i]["verdict"] =
          to_string(code->judge(report->devices[i].capability, report->driver.cuda).verdict);
    }
  }
  out.text = report->text + '\n';
  if (given.verbose && report->chosen)
    out.text += list_libraries(out, given, report->chosen->libraries()) +
                list_search(given, report->chosen->rejected(), report->chosen->searched());
  if (!report->problems.empty()) out.fail(report->problems[0].cause, report->text, 1);
  out.error_is_in_text = true;
  return out;
}

output archs(const options& given) {
  output out;
  out.data.update({{"devices", json::array()}, {"code", json::array()}});
  const auto code = cuload::try_device_code(given.file);
  const cuload::gpu_survey machine =
      code || !given.devices.empty() ? devices_to_judge(out, given) : cuload::gpu_survey{};
  if (out.status == 0 && !code) out.fail(code.error());
  if (out.status != 0) return out;
  out.data.update(
      {{"code", to_json(code->entries())}, {"relocatable_code", to_json(code->relocatable())}});
  out.text = list_code(code->path(), code->entries());
  if (!code->relocatable().empty())
    out.text += list_code("relocatable code that its link left in it", code->relocatable());

  std::vector<std::vector<std::string>> rows = {{"device", "capability", "verdict", "reason"}};
  std::string fixes;
  std::string trouble;
  for (const cuload::device& gpu : machine.devices) {
    const cuload::code_verdict judged = code->judge(gpu.capability, machine.driver.cuda);
    json row = to_json(gpu);
    row.update(
        {{"verdict", to_string(judged.verdict)}, {"reason", judged.reason}, {"fix", judged.fix}});
    out.data["devices"].push_back(row);
    rows.push_back({given.devices.empty() ? std::to_string(gpu.index) + ' ' + gpu.name : gpu.name,
                    gpu.capability.str(), to_string(judged.verdict), judged.reason});
    if (!judged.fix.empty() && fixes.find(judged.fix) == std::string::npos)
      fixes += "fix: " + judged.fix + '\n';
    if (judged.verdict == cuload::verdict::partial) out.warn({gpu.name + ": " + judged.reason});
    if (judged.verdict == cuload::verdict::cannot_run)
      trouble += cuload::printable(gpu.name + " cannot run " + code->path()) + ": " +
                 judged.reason + "\nfix: " + judged.fix + '\n';
  }
  if (rows.size() > 1) out.text += '\n' + table(rows) + fixes;
  if (!trouble.empty()) out.fail("cannot_run", trouble.substr(0, trouble.size() - 1), 1);
  out.error_is_in_text = true;
  return out;
}

}  // namespace cli
