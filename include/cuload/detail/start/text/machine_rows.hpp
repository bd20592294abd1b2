// The rows about the driver and memory that several reports share.
#pragma once

#include <cuload/detail/failures/text/page.hpp>
#include <cuload/detail/start/survey/evidence.hpp>

#include "quantities.hpp"

CULOAD_BEGIN_DETAIL

inline void write_driver(page& out, const found_driver& driver) {
  string text = "none";
  if (!driver.path.empty()) {
    text = driver.path;
    if (driver.version.known()) text += cat({"  ", driver.version});
    if (driver.cuda.known()) text += cat({"  for CUDA ", driver.cuda});
  }
  if (driver.kernel_module.known()) {
    text += cat({"; kernel module ", driver.kernel_module});
  } else if (os::has_kernel_modules) {
    text += "; no kernel module";
  }
  out.row("driver", {text});
}

/// Where the process runs, and the drivers that it does not use. A plain machine gets no row.
inline void write_surroundings(page& out, const evidence& seen) {
  const surroundings& where = seen.where;
  strings layers;
  if (where.scheduler) layers.push_back(cat({where.scheduler->name, " job"}));
  if (is_wsl(seen)) layers.push_back("WSL");
  if (where.container) layers.push_back(where.container->name);
  if (where.in_gvisor) layers.push_back("gVisor");
  if (!layers.empty()) out.row("runs in", {join(layers, ", ")});
  strings copies;
  for (const driver_copy& copy : seen.other_drivers) {
    copies.push_back(cat({copy.directory, "  ", copy.release, copy.is_compat ? "  (compat)" : ""}));
  }
  out.rows("other drivers", copies, 3, "drivers");
}

inline void write_processes(page& out, const gpu_memory& memory) {
  strings processes;
  for (const process_use& process : memory.processes) {
    processes.push_back(cat({describe(process), "  ", amount(process.bytes)}));
  }
  out.rows("used by", processes, 4, "processes");
}

inline void write_host_memory(page& out, const memory_report& memory) {
  string text = cat({amount(memory.host_available), " available of ", amount(memory.host_total)});
  // A limit above all that the host has limits nothing.
  const std::optional<std::uint64_t>& limit = memory.container_limit;
  if (limit && *limit <= memory.host_total.value_or(*limit)) {
    text += "; container limit " + in_units(*limit);
  }
  if (memory.address_space_limit) {
    text += "; address space limit " + in_units(*memory.address_space_limit);
  }
  out.row("host memory", {text});
}

inline void write_framework_figures(page& out, span<hook_figure> figures) {
  strings rows;
  for (const hook_figure& figure : figures) {
    rows.push_back(cat({figure.label, " ", in_units(figure.bytes), " (", figure.bytes, " bytes)"}));
  }
  out.rows("framework", rows, 8, "figures");
}

inline void write_memory(page& out, const memory_report& memory) {
  write_processes(out, memory);
  write_framework_figures(out, memory.framework);
  write_host_memory(out, memory);
  out.row("live handles", {memory.live_handles});
}

CULOAD_END_DETAIL
