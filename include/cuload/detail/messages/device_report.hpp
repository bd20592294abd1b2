// The text of an init_error and of a status_error.
#pragma once

#include <cuload/detail/diagnose/evidence.hpp>
#include <cuload/failure.hpp>
#include "layout.hpp"

CULOAD_BEGIN_DETAIL

inline std::string amount(const std::optional<std::uint64_t>& bytes) {
  return bytes ? in_units(*bytes) : "unknown";
}

inline std::string describe(const device& gpu) {
  const device_memory& memory = gpu.memory;
  return cat({gpu.index, "  ", gpu.name, " (", gpu.capability, ")  ",
              memory.free ? amount(memory.free) + " free of " : "free memory unknown, of ",
              amount(memory.total), memory.shared_with_host ? ", shared with the host" : ""});
}

inline void write_driver(page& out, const driver_info& driver) {
  const std::string module = driver.kernel_module.known()
                                 ? cat({"kernel module ", driver.kernel_module})
                             : os::windows ? ""
                                           : "no kernel module";
  if (driver.path.empty()) return out.row("driver", {"none", module.empty() ? "" : "; ", module});
  out.row("driver", {driver.path, driver.version.known() ? cat({"  ", driver.version}) : "",
                     driver.cuda.known() ? cat({"  for CUDA ", driver.cuda}) : "",
                     module.empty() ? "" : "; ", module});
}

inline void write_holders(page& out, const device_memory& memory) {
  strings holders;
  for (const process_memory& holder : memory.processes)
    holders.push_back(cat({describe(holder), "  ", amount(holder.bytes)}));
  out.rows("held by", holders, 4, "processes");
}

inline void write_host(page& out, const memory_state& memory) {
  out.row(
      "host memory",
      {amount(memory.host_available), " available of ", amount(memory.host_total),
       memory.container_limit ? "; container limit " + amount(memory.container_limit) : "",
       memory.address_space_limit ? "; address space limit " + amount(memory.address_space_limit)
                                  : ""});
}

inline void write_memory(page& out, const memory_state& memory) {
  write_holders(out, memory);
  strings figures;
  for (const memory_figure& figure : memory.framework)
    figures.push_back(
        cat({figure.label, " ", in_units(figure.bytes), " (", figure.bytes, " bytes)"}));
  out.rows("framework", figures, 8, "figures");
  write_host(out, memory);
  out.row("live handles", {memory.live_handles});
}

/// `notes` are what else is known, such as the library's own last error.
inline std::string write_init_error(const failure& data, const strings& notes) {
  const diagnosis& found = *data.diagnosis;
  page out;
  out.line({data.call, " failed: ", found.evidence});
  out.row("cause", {to_string(found.cause)});
  if (!data.status_name.empty()) out.row("status", {data.status_name, " (", data.status, ")"});
  if (found.device) out.row("device", {describe(*found.device)});
  write_memory(out, *data.memory);
  strings others;
  for (const device& gpu : found.devices) {
    if (!found.device || gpu.index != found.device->index) others.push_back(describe(gpu));
  }
  out.rows("other devices", others, 3, "devices");
  write_driver(out, found.driver);
  strings libraries;
  for (const library_info& library : found.libraries)
    libraries.push_back(
        cat({library.path, library.version.known() ? cat({"  ", library.version}) : ""}));
  out.rows("libraries", libraries, 5, "files");
  out.rows("note", notes, 4, "notes");
  out.rows("suspect", found.suspects, 4, "suspects");
  std::string cleared;
  for (const std::string& item : found.ruled_out) {
    if (!cleared.empty() && cleared.size() + item.size() > 80)
      out.row("ruled out", {std::exchange(cleared, ""), ";"});
    cleared.append(cleared.empty() ? "" : "; ").append(item);
  }
  if (!cleared.empty()) out.row("ruled out", {cleared});
  out.fix({found.fix});
  return out.str();
}

CULOAD_END_DETAIL
