// The doctor's report as text: problems first, on about one screen.
#pragma once

#include <cuload/detail/catalog/releases.hpp>
#include <cuload/detail/os/os.hpp>
#include <cuload/doctor_report.hpp>
#include "device_report.hpp"

CULOAD_BEGIN_DETAIL

/// The variables that bear on what is found, and on what the driver does.
inline strings variables_that_matter() {
  strings names = os::variable_names("CULOAD_");
  for (const string_view name : split(
           "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_HOME CUDA_PATH CUDNN_PATH CUDNN_LIB_CONFIG "
           "CUDA_FORCE_PTX_JIT CUDA_DISABLE_PTX_JIT CUDA_FORCE_JIT CUDA_DISABLE_JIT "
           "CUDA_MODULE_LOADING "
           "NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES LD_LIBRARY_PATH LD_PRELOAD "
           "CONDA_PREFIX VIRTUAL_ENV PYTHONPATH",
           " ")) {
    names.emplace_back(name);
  }
  strings settings;
  for (const std::string& name : names) {
    const std::optional<std::string> value = os::variable(name);
    if (value)
      settings.push_back(cat({name, "=", value->substr(0, 200), value->size() > 200 ? "..." : ""}));
  }
  return settings;
}

/// "cublas 12.9.2, cudnn 9.10.2", in lines of moderate length. Lesser libraries are only counted.
inline void write_versions(page& out, string_view label,
                           const std::vector<library_info>& libraries) {
  strings items;
  std::size_t lesser = 0;
  for (const library_info& library : libraries) {
    const catalog::entry* known = catalog::find(library.name);
    if (known && known->family.empty() && (known->has_version || libraries.size() < 3)) {
      add_once(items, cat({library.name, " ", library.version}));
    } else if (known && known->family.empty() && !known->is_driver) {
      ++lesser;
    }
  }
  if (lesser != 0) items.push_back(cat({lesser, " more"}));
  std::string line;
  for (const std::string& item : items) {
    if (line.size() + item.size() > 80) out.row(label, {"  ", std::exchange(line, ""), ","});
    line.append(line.empty() ? "" : ", ").append(item);
  }
  if (!line.empty()) out.row(label, {"  ", line});
}

inline void write_installs(page& out, const std::vector<doctor_report::install>& installs) {
  // Wheels in split folders are one install to a reader.
  std::vector<std::pair<doctor_report::install, std::size_t>> merged;
  for (const doctor_report::install& next : installs) {
    const auto same = std::find_if(merged.begin(), merged.end(), [&](const auto& other) {
      return next.source == source::site_packages && other.first.source == next.source &&
             other.first.cuda == next.cuda && next.libraries.size() <= 3;
    });
    if (same == merged.end()) {
      merged.emplace_back(next, 0);
      continue;
    }
    same->first.libraries.insert(same->first.libraries.end(), next.libraries.begin(),
                                 next.libraries.end());
    ++same->second;
  }
  for (std::size_t i = 0; i < merged.size() && i < 12; ++i) {
    const auto& [next, more] = merged[i];
    out.row(to_string(next.source),
            {next.path, more != 0 ? cat({" and ", more, " more folders"}) : "",
             next.cuda != 0 ? cat({"  CUDA ", next.cuda}) : ""});
    write_versions(out, to_string(next.source), next.libraries);
  }
  if (merged.size() > 12)
    out.row("", {"... and ", merged.size() - 12, " more, which --json lists"});
  if (merged.empty()) out.row("none", {"no CUDA library is on the search path"});
}

inline std::string write_doctor(const doctor_report& report, const memory_state& memory,
                                const strings& verdicts, bool asked_driver) {
  page out;
  out.line({report.problems.empty() ? "no problem found" : "problems"});
  for (std::size_t i = 0; i < report.problems.size() && i < 6; ++i) {
    const doctor_report::problem& next = report.problems[i];
    out.line({"  ", next.cause, ": ", next.text});
    if (!next.fix.empty()) out.line({"    fix: ", next.fix});
  }
  if (report.problems.size() > 6)
    out.line({"  ... and ", report.problems.size() - 6, " more, which --json lists"});

  out.line({"machine"});
  const version glibc = os::glibc_version();
  out.row("cuload", {CULOAD_VERSION_MAJOR, ".", CULOAD_VERSION_MINOR, ".", CULOAD_VERSION_PATCH,
                     " on ", os::windows ? "Windows " : "Linux ", this_processor(),
                     glibc.known() ? cat({", glibc ", glibc}) : ""});
  if (asked_driver) write_driver(out, report.driver);
  if (!asked_driver) out.row("driver", {"not asked; kernel module ", report.driver.kernel_module});
  strings devices;
  for (const device& gpu : report.devices) devices.push_back(describe(gpu));
  out.rows("devices", devices.empty() ? strings{asked_driver ? "none" : "unknown"} : devices, 8,
           "devices");
  write_holders(out, memory);
  write_host(out, memory);
  out.rows("variables", variables_that_matter(), 10, "variables");
  out.rows("device code", verdicts, 9, "devices");

  out.line({"installs"});
  write_installs(out, report.installs);
  if (report.chosen && !report.chosen->libraries().empty()) {
    strings sources;
    for (const library_info& library : report.chosen->libraries()) {
      if (library.name != "driver") add_once(sources, to_string(library.source));
    }
    out.line({"would load"});
    out.row(report.chosen->cuda() != 0 ? cat({"CUDA ", report.chosen->cuda()}) : "any CUDA",
            {"from ", join(sources, ", ")});
    write_versions(out, "", report.chosen->libraries());
    out.rows("warning", report.chosen->warnings(), 3, "warnings");
  }
  if (!report.conflicts.empty()) out.line({"conflicts"});
  for (std::size_t i = 0; i < report.conflicts.size() && i < 5; ++i)
    out.line({"  ", report.conflicts[i]});
  if (report.conflicts.size() > 5)
    out.line({"  ... and ", report.conflicts.size() - 5, " more, which --json lists"});
  return out.str();
}

CULOAD_END_DETAIL
