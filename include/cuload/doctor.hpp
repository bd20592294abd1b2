// A survey of the machine: what `cuload doctor` prints. Any thread may call it.
#pragma once

#include "doctor_report.hpp"
#include "request.hpp"
#include "result.hpp"
#include "search_path.hpp"

CULOAD_BEGIN

/// Surveys the machine. It loads the driver and NVML, if `ask_driver` is set, and only reads every
/// other library. With an empty request it plans the main libraries that it finds. Fails, with
/// `error`, only if the request makes no sense: all else that is wrong is in the report.
CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked = {},
                                            bool ask_driver = true);

CULOAD_END

#if CULOAD_DEFINITIONS

#include "detail/diagnose/doctor.hpp"
#include "detail/messages/doctor_report.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked,
                                            bool ask_driver) {
  const detail::doctor_plan planned = detail::plan_for_doctor(paths, asked);
  detail::trace_searches(planned);
  if (planned.chosen.error && detail::is_invalid_request(*planned.chosen.error)) {
    return detail::to_failure(planned.chosen);
  }
  const std::string& binary = detail::access::data(asked).binary;
  const auto driver = ask_driver ? detail::driver_use::asked : detail::driver_use::not_asked;
  return detail::to_doctor_report(planned, detail::examine_machine(paths, planned, binary, driver));
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)

#endif
