// The doctor's report as text: problems first, on about one screen.
#pragma once

#include <cuload/detail/diagnose/doctor.hpp>

#include "code_report.hpp"
#include "evidence_text.hpp"
#include "install_rows.hpp"

CULOAD_BEGIN_DETAIL

inline void write_problems(page& out, const std::vector<doctor_report::problem>& problems) {
  constexpr std::size_t most = 6;
  out.line({problems.empty() ? "no problem found" : "problems"});
  for (std::size_t i = 0; i < problems.size() && i < most; ++i) {
    out.line({"  ", problems[i].cause, ": ", problems[i].text});
    if (!problems[i].fix.empty()) out.line({"    fix: ", problems[i].fix});
  }
  if (problems.size() > most) out.line({"  ", rest_is_in_json(problems.size() - most)});
}

inline void write_platform(page& out, const version& glibc) {
  constexpr os::per_platform<string_view> system_name = {"Linux", "Windows"};
  const version own{CULOAD_VERSION_MAJOR, CULOAD_VERSION_MINOR, CULOAD_VERSION_PATCH};
  std::string text = cat({own, " on ", system_name.here(), " ", this_processor()});
  if (glibc.known()) text += cat({", glibc ", glibc});
  out.row("cuload", {text});
}

inline void write_driver_and_devices(page& out, const examination& examined) {
  const evidence& seen = examined.seen;
  if (examined.driver == driver_use::not_asked) {
    out.row("driver", {"not asked; kernel module ", seen.driver.kernel_module});
    out.row("devices", {"unknown"});
    return;
  }
  write_driver(out, seen.driver);
  strings devices;
  for (const device& gpu : seen.devices) devices.push_back(describe(gpu));
  if (devices.empty()) devices.emplace_back("none");
  out.rows("devices", devices, 8, "devices");
}

inline void write_variables(page& out, const std::vector<setting>& variables) {
  strings rows;
  for (const setting& variable : variables) {
    rows.push_back(cat({variable.name, "=", variable.value.substr(0, longest_value_shown)}));
    if (variable.value.size() > longest_value_shown) rows.back() += "...";
  }
  out.rows("variables", rows, 10, "variables");
}

/// What the binary has, and then a verdict for each device.
inline void write_device_code(page& out, const binary_examination& binary, const evidence& seen) {
  if (binary.unreadable) {
    out.row("device code", {describe_unreadable_code(binary.path, *binary.unreadable)});
    return;
  }
  strings rows = {cat({os::file_name(binary.path), " has ", describe(binary.contents)})};
  for (std::size_t i = 0; i < binary.by_device.size(); ++i) {
    const device& gpu = seen.devices[i];
    rows.push_back(cat({gpu.index, "  ", gpu.name, "  ", to_string(binary.by_device[i].verdict)}));
  }
  out.rows("device code", rows, 9, "devices");
}

inline void write_machine(page& out, const examination& examined) {
  out.line({"machine"});
  write_platform(out, examined.glibc);
  write_driver_and_devices(out, examined);
  write_processes(out, examined.memory);
  write_host_memory(out, examined.memory);
  write_variables(out, examined.variables);
  if (examined.binary) write_device_code(out, *examined.binary, examined.seen);
}

inline void write_conflicts(page& out, const strings& conflicts) {
  constexpr std::size_t most = 5;
  if (conflicts.empty()) return;
  out.line({"conflicts"});
  for (std::size_t i = 0; i < conflicts.size() && i < most; ++i) out.line({"  ", conflicts[i]});
  if (conflicts.size() > most) out.line({"  ", rest_is_in_json(conflicts.size() - most)});
}

/// `report` has all but its text.
inline std::string write_doctor(const doctor_report& report, const examination& examined) {
  page out;
  write_problems(out, report.problems);
  write_machine(out, examined);
  write_installs(out, report.installs);
  if (report.chosen) write_chosen_set(out, *report.chosen);
  write_conflicts(out, report.conflicts);
  return out.str();
}

CULOAD_END_DETAIL
