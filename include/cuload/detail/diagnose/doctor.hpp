// The body of try_doctor.
#pragma once

#include <cuload/detail/load/loading.hpp>
#include <cuload/detail/messages/doctor_text.hpp>
#include "devices.hpp"
#include "installs.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

/// A failure's headline and its first fix.
inline doctor_report::problem problem_of(const failure& data) {
  const auto first_line = [](string_view text) {
    return std::string(text.substr(0, text.find('\n')));
  };
  return {data.cause, first_line(data.message), first_line(after(data.message, "\nfix: "))};
}

/// Plans the request. Where it names nothing, plans each main library that is installed, and
/// reports those that cannot be loaded.
inline failure_ptr plan_for_doctor(const search_path& paths, request asked, doctor_report& report) {
  const bool open = access::data(asked).items.empty() && !access::data(asked).has_binary;
  strings names;
  for (const doctor_report::install& next : open ? report.installs : decltype(report.installs){}) {
    for (const library_info& library : next.libraries) {
      if (catalog::find(library.name)->has_version) add_once(names, library.name);
    }
  }
  for (const std::string& name : names) asked.want(name);
  const result<plan> planned = resolve(paths, asked, os_loader);
  if (!planned && planned.error().kind == failure::category::other) return planned.forward();
  if (!planned) report.problems.insert(report.problems.begin(), problem_of(planned.error()));
  if (!planned) return {};
  report.chosen = *planned;
  for (const std::string& name : names) {
    const auto& chosen = planned->libraries();
    if (std::any_of(chosen.begin(), chosen.end(),
                    [&](const library_info& library) { return library.name == name; }))
      continue;
    const result<plan> alone = resolve(
        paths, (planned->cuda() != 0 ? request{}.cuda(planned->cuda()) : request{}).need(name),
        os_loader);
    const bool told = alone || has_word("not_found wrong_cuda", alone.error().cause) ||
                      std::any_of(report.rejected.begin(), report.rejected.end(),
                                  [&](const rejection& item) { return item.name == name; });
    if (!told) report.problems.push_back(problem_of(alone.error()));
  }
  if (open && report.installs.empty()) {
    report.problems.push_back({"not_found", "no CUDA library is on the search path",
                               "install NVIDIA's wheels or toolkit, or name their folder with "
                               "--path, --site-packages or --python"});
  }
  return {};
}

/// A problem for each model of device that the chosen libraries have no code for.
inline void judge_libraries(doctor_report& report) {
  strings capabilities;
  for (const device& gpu : report.devices) {
    if (contains(capabilities, gpu.capability.str())) continue;
    capabilities.push_back(gpu.capability.str());
    strings unfit;
    std::string fix;
    for (const library_info& library : report.chosen->libraries()) {
      const library_name is = catalog::identify(library.soname);
      if (!is.entry->runs_kernels) continue;
      const result<code_inventory> code = try_device_code(library.path);
      const code_verdict judged =
          code ? code->judge(gpu.capability, report.driver.cuda) : code_verdict{};
      if (judged.verdict != verdict::cannot_run) continue;
      if (unfit.empty()) fix = judged.fix;
      unfit.push_back(cat({is.title(), " ", library.version}));
    }
    if (unfit.empty()) continue;
    report.problems.push_back({to_string(cause::unsupported_device),
                               printable(cat({"device ", gpu.index, " (", gpu.name, ", ",
                                              gpu.capability, ") cannot run ", join(unfit, ", ")})),
                               fix});
  }
}

inline std::vector<code_entry> holdings(const code_inventory& code) {
  return list_entries(held_code(static_cast<const inventory_data&>(*access::data(code))));
}

/// The CUDA that built a file with the static runtime, going by its PTX.
inline version cuda_of_code(const code_inventory& code) {
  version newest;
  for (const code_entry& next : holdings(code)) newest = (std::max)(newest, next.ptx_version);
  return catalog::cuda_for_ptx(newest);
}

/// One line for each device, and a problem for each that cannot run the file.
inline strings judge_for_doctor(const result<code_inventory>& code, doctor_report& report) {
  if (!code) return {code.error().message};
  strings lines = {cat({os::file_name(code->path()), " has ", describe_holdings(holdings(*code))})};
  for (const device& gpu : report.devices) {
    const code_verdict judged = code->judge(gpu.capability, report.driver.cuda);
    lines.push_back(cat({gpu.index, "  ", gpu.name, "  ", to_string(judged.verdict)}));
    if (judged.verdict != verdict::cannot_run) continue;
    report.problems.push_back({to_string(judged.verdict),
                               printable(cat({"device ", gpu.index, " (", gpu.name, ") cannot run ",
                                              code->path(), ": ", judged.reason})),
                               judged.fix});
  }
  return lines;
}

CULOAD_END_DETAIL
CULOAD_BEGIN

CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked,
                                            bool ask_driver) {
  doctor_report report;
  const detail::process_view process = detail::view_of(detail::os_loader);
  const detail::install_survey installs(paths, process, report);
  if (detail::failure_ptr wrong = detail::plan_for_doctor(paths, asked, report)) return wrong;

  detail::evidence seen = ask_driver ? detail::survey(paths) : detail::survey_host();
  const std::string& binary = detail::access::data(asked).binary;
  const int cuda = report.chosen ? report.chosen->cuda() : 0;
  seen.library = cuda != 0 ? "the set that would load" : binary;
  const result<code_inventory> code = try_device_code(binary);
  if (cuda != 0 || code)
    seen.library_cuda = cuda != 0 ? version{cuda} : detail::cuda_of_code(*code);
  report.driver = seen.driver;
  report.devices.assign(seen.devices.begin(), seen.devices.end());
  const diagnosis found = detail::diagnose(seen);
  if (ask_driver && (found.cause != cause::unknown || seen.init_status != 0)) {
    report.problems.insert(report.problems.begin(),
                           {to_string(found.cause), found.evidence, found.fix});
  }
  if (seen.nvml_status == detail::nv::version_mismatch && found.cause != cause::driver_mismatch)
    report.conflicts.emplace_back("NVML is of another release than the kernel module");
  if (report.chosen) detail::judge_libraries(report);
  const detail::strings verdicts =
      binary.empty() ? detail::strings{} : detail::judge_for_doctor(code, report);
  report.text = detail::write_doctor(report, detail::memory_of(seen), verdicts, ask_driver);
  return report;
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)
