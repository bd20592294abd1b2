// The GPUs. Any thread may call these.
#pragma once

#include <string_view>
#include <vector>

#include "device_code.hpp"
#include "machine.hpp"
#include "result.hpp"
#include "search_path.hpp"

CULOAD_BEGIN

/// The driver and its devices.
struct gpu_survey {
  driver_info driver;
  std::vector<device> devices;  ///< In CUDA's order.
};

/// Asks the driver and NVML on `paths`. It calls cuInit, so call it after any fork; it makes no
/// context. Fails with `init_error`, which says why, where no device can be used.
CULOAD_API result<gpu_survey> try_survey(const search_path& paths);

/// The same on this module's search path. It never fails, and is empty where no device can be used.
CULOAD_API std::vector<device> devices();

/// The devices whose name has these words, in any case: "quadro gp100" finds "NVIDIA Quadro GP100",
/// "NVIDIA P600" finds "Quadro P600", and "P600" does not find "Quadro P6000". A whole name
/// finds only its own: "GeForce RTX 3080" leaves out a "GeForce RTX 3080 Ti" beside it. It never
/// fails.
CULOAD_API std::vector<device> find_devices(std::string_view name);

/// Those of `devices()` that this module's kernels are not known to fail on: every verdict but
/// `cannot_run`. It never fails.
CULOAD_API std::vector<device> usable_devices();

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/start/device_choice.hpp"
#include "detail/start/failed_start.hpp"
#include "detail/start/text/start_report.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API result<gpu_survey> try_survey(const search_path& paths) {
  const detail::arena_scope scope;
  const detail::evidence seen = detail::survey(paths);
  if (seen.devices.empty()) return detail::to_failure(detail::diagnose_survey(seen));
  gpu_survey found = {{}, detail::devices_of(seen)};
  detail::fill(found.driver, seen.driver);
  return found;
}

CULOAD_API std::vector<device> devices() {
  const detail::arena_scope scope;
  return detail::devices_of(detail::survey(detail::configured_paths()));
}

CULOAD_API std::vector<device> find_devices(std::string_view name) {
  const detail::arena_scope scope;
  return detail::devices_named(devices(), name);
}

CULOAD_API std::vector<device> usable_devices() {
  const detail::arena_scope scope;
  const detail::evidence seen = detail::survey(detail::configured_paths());
  return detail::devices_that_may_run(detail::this_module_path(), seen);
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)

#endif
