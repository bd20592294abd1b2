// Reads a file's device code, and weighs it for a device.
#pragma once

#include <atomic>

#include <cuload/detail/catalog/names.hpp>
#include "code_rules.hpp"

#include <cuload/detail/base/fault.hpp>

CULOAD_BEGIN_DETAIL

struct inventory_data : inventory_summary {
  inventory_data() = default;
  inventory_data(const inventory_data&) = delete;
  inventory_data& operator=(const inventory_data&) = delete;
  ~inventory_data() { delete scanned.load(); }

  file_code code;
  library_name is;  // unlisted for a user's binary
  os::identity id;
  mutable std::atomic<const code_tally*> scanned{nullptr};
};

inline std::string arch_name(const fatbin::target& code) {
  return cat({"sm_", code.arch, code.suffix == 'a' ? "a" : code.suffix == 'f' ? "f" : ""});
}

inline std::vector<code_entry> list_entries(const code_tally& tally) {
  std::vector<code_entry> listed;
  for (const string_view kind : {"sass", "ptx", "lto", "unknown"}) {
    for (const auto& [key, counted] : tally.entries) {
      const fatbin::target& code = counted.first;
      const string_view own = code.kind == fatbin::sass  ? "sass"
                              : code.kind == fatbin::ptx ? "ptx"
                              : code.kind == fatbin::lto ? "lto"
                                                         : "unknown";
      if (own != kind) continue;
      if (listed.empty() || listed.back().kind != kind || listed.back().arch != arch_name(code)) {
        listed.push_back({std::string(kind), arch_name(code), 0, {}});
      }
      listed.back().count += counted.second;
      if (code.kind == fatbin::ptx) listed.back().ptx_version = ptx_version(code);
    }
  }
  return listed;
}

/// The targets that a file has code for: its entries, less those of empty containers.
inline code_tally held_code(const inventory_data& data) {
  code_tally held;
  held.add_targets(data.code.loaded);
  held.add_targets(data.code.relocatable);
  return held;
}

inline maybe_fault read_inventory(const std::string& path, inventory_data& out) {
  out.path = path;
  os::file opened;
  if (const os::error failed = opened.open(path)) {
    return refuse(
        reason::unreadable,
        {failed.kind == os::error::missing ? "" : "cannot be opened: ", describe(failed)});
  }
  if (opened.type != os::file_type::regular)
    return refuse(
        reason::not_a_library,
        {opened.type == os::file_type::directory ? "is a folder" : "is a pipe or a device"});
  out.id = opened.id;
  reader in(path, opened);
  if (auto wrong = read_device_code(in, out.code)) return wrong;
  out.is = out.code.is_dll ? catalog::identify(out.code.soname, os::platform::windows)
                           : catalog::identify(out.code.soname, os::platform::posix);
  out.entries = list_entries(out.code.loaded);
  out.relocatable = list_entries(out.code.relocatable);
  return {};
}

/// Null if the file can no longer be read.
inline const code_tally* code_outside_sections(const inventory_data& data) {
  const code_tally* known = data.scanned.load(std::memory_order_acquire);
  os::file opened;
  if (known || opened.open(data.path) || !opened.id.unchanged(data.id)) return known;
  reader in(data.path, opened);
  auto found = std::make_unique<code_tally>(scan_for_code(in, data.code.other_data));
  if (in.failed()) return nullptr;
  return data.scanned.compare_exchange_strong(known, found.get()) ? found.release() : known;
}

/// The facts behind a verdict.
struct weighed_code {
  cuload::verdict verdict = cuload::verdict::unknown;
  fit_count counted;
  code_terms terms;
  library_name vendor;
  std::string part;               // the file of a family that decided it, if that is another
  std::vector<code_entry> holds;  // less the empty containers
  std::string obstacle;           // why nothing could be weighed
  bool dropped = false;           // all that it holds is for later devices
};

inline weighed_code weigh_file(const inventory_data& data, const code_terms& terms) {
  weighed_code result = {
      verdict::unknown, count_fits(data.code, terms), terms, data.is, "", {}, ""};
  code_tally held = held_code(data);
  const bool vendor = data.is.listed();
  if (vendor && result.counted[fit::native] == 0) {
    const code_tally* more = code_outside_sections(data);
    // cuSPARSE keeps a few fragments for devices that the rest of it has dropped.
    const bool dropped = held.all_later_than(terms.arch);
    if (more && (!dropped || more->containers() >= data.code.loaded.containers())) {
      result.counted.add(*more, terms);
      held.add_targets(*more);
    }
    if (!more) result.obstacle = "the file has changed since it was read";
  }
  result.holds = list_entries(held);
  result.dropped = held.all_later_than(terms.arch);
  if (!data.code.has_sections) result.obstacle = "it has no section table that could be read";
  if (!terms.no_sass.empty() && !terms.no_ptx.empty())
    result.obstacle = cat({terms.no_sass, " and ", terms.no_ptx, " are both set"});
  if (result.obstacle.empty()) result.verdict = verdict_of(result.counted, vendor);
  return result;
}

/// The files beside `data` whose kernels it cannot work without.
inline strings parts_with_kernels(const inventory_data& data) {
  strings parts;
  for (const auto& row : catalog::parts_with_kernels) {
    if (row.family != data.is.name || (!row.abi.empty() && row.abi != data.is.abi)) continue;
    for (const string_view stem : split(row.stems, " ")) {
      const std::string name = data.code.is_dll ? cat({stem, "64_", data.is.abi, ".dll"})
                                                : cat({"lib", stem, ".so.", data.is.abi});
      const std::string beside = os::join(os::parent(data.path), name);
      parts.push_back(os::identify(beside) ? beside
                                           : os::join(os::parent(os::real_path(data.path)), name));
    }
  }
  return parts;
}

inline int gravity(const weighed_code& code) {
  constexpr int by_verdict[] = {3, 1, 2, 4, 5};  // unknown, native, jit, partial, cannot_run
  return code.counted.total == 0 ? 0 : by_verdict[static_cast<int>(code.verdict)];
}

/// A family is as good as its worst part that holds code.
inline weighed_code weigh(const inventory_data& data, const version& capability,
                          const version& driver_cuda) {
  const code_terms terms = {capability[0] % 1000 * 10 + (std::max)(capability[1], 0) % 10,
                            driver_cuda, jit_variable("FORCE"), jit_variable("DISABLE")};
  weighed_code worst = weigh_file(data, terms);
  if (!capability.known())
    return {verdict::unknown, {}, terms, data.is, "", {}, "the device's capability is unknown"};
  for (const std::string& path : parts_with_kernels(data)) {
    inventory_data part;
    if (worst.verdict == verdict::cannot_run || read_inventory(path, part)) continue;
    weighed_code next = weigh_file(part, terms);
    if (gravity(next) <= gravity(worst)) continue;
    worst = std::move(next);
    worst.vendor = data.is;
    worst.part = os::file_name(path);
  }
  return worst;
}

CULOAD_END_DETAIL
