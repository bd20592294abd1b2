// From the fit of each container, which is one compilation unit, to a verdict on a file.
#pragma once

#include <cuload/enums.hpp>

#include "rules.hpp"

CULOAD_BEGIN_DETAIL

/// What is known of the entries that are for a device, and yet do not serve it.
struct hindrances {
  fatbin::target newest_ir;  ///< The newest PTX or Tile IR that is too new for the driver.
  version cuda_needed;       ///< For that; unknown if there is none.
  string variable;           ///< One that turns code off.
  bool driver_may_not_unpack = false;
};

inline void note_hindrance(hindrances& noted, const fatbin::target& code, fit own,
                           const code_terms& terms) {
  if (own == fit::ir_too_new && noted.cuda_needed <= cuda_for_ir(code)) {
    noted.newest_ir = code;
    noted.cuda_needed = cuda_for_ir(code);
  }
  if (own == fit::turned_off && (noted.variable.empty() || code.kind == fatbin::sass)) {
    noted.variable = disabled_by(code, terms);
  }
  if (own == fit::uncertain && driver_may_not_unpack(code, terms)) {
    noted.driver_may_not_unpack = true;
  }
}

/// How many containers fit a device in each way.
struct fit_count {
  std::size_t by_fit[static_cast<int>(fit::native) + 1] = {};
  std::size_t total = 0;
  hindrances hindered;

  [[nodiscard]] std::size_t operator[](fit kind) const { return by_fit[static_cast<int>(kind)]; }
  [[nodiscard]] std::size_t usable() const { return (*this)[fit::native] + (*this)[fit::jit]; }
};

/// Counts containers by their best target. `relinked` is what the driver could make of the file's
/// relocatable code, if it has any.
inline void count_group(fit_count& counted, const container_group& group, const code_terms& terms,
                        optional<fit> relinked) {
  optional<fit> best;
  if (group.from_device_link) best = relinked;
  for (const fatbin::target& code : group.targets) {
    if (code.kind == fatbin::lto) continue;
    const fit own = fit_of(code, terms);
    best = (std::max)(best.value_or(fit::none), own);
    note_hindrance(counted.hindered, code, own, terms);
  }
  if (!best) return;  // the driver never loads it
  counted.by_fit[static_cast<int>(*best)] += group.count;
  counted.total += group.count;
}

inline void count_all(fit_count& counted, const code_tally& tally, const code_terms& terms) {
  for (const container_group& group : tally.groups())
    count_group(counted, group, terms, std::nullopt);
}

/// A link is as good as its worst object, and takes time even if they are all native.
inline optional<fit> fit_of_link(const fit_count& objects) {
  if (objects.total == 0) return std::nullopt;
  for (const fit worst : {fit::none, fit::turned_off, fit::ir_too_new, fit::uncertain}) {
    if (objects[worst] != 0) return worst;
  }
  return fit::jit;
}

inline fit_count count_fits(const file_code& code, const code_terms& terms) {
  fit_count objects;
  count_all(objects, code.relocatable, terms);
  const optional<fit> relinked = fit_of_link(objects);
  fit_count counted;
  counted.hindered = objects.hindered;
  for (const container_group& group : code.loaded.groups()) {
    // In an archive a link only repeats the objects beside it.
    if (group.from_device_link && code.has_loose_objects) continue;
    count_group(counted, group, terms, relinked);
  }
  return counted;
}

/// A user's binary needs every container.
inline verdict verdict_on_binary(const fit_count& counted) {
  const std::size_t usable = counted.usable();
  const std::size_t uncertain = counted[fit::uncertain];
  if (counted.total == 0) return verdict::unknown;
  if (counted[fit::native] == counted.total) return verdict::native;
  if (usable == counted.total) return verdict::jit;
  if (usable + uncertain == counted.total) return verdict::unknown;
  if (usable != 0) return verdict::partial;
  if (uncertain != 0) return verdict::unknown;
  return verdict::cannot_run;
}

/// NVIDIA's libraries choose their kernels by device, and never have all of them for one.
inline verdict verdict_on_nvidia_library(const fit_count& counted) {
  if (counted[fit::native] != 0) return verdict::native;
  if (counted[fit::jit] != 0) return verdict::jit;
  return verdict_on_binary(counted);
}

CULOAD_END_DETAIL
