// A survey of the machine: what `cuload doctor` prints. Any thread may call it.
#pragma once

#include "detail/diagnose/doctor_settings.hpp"
#include "doctor_report.hpp"
#include "request.hpp"
#include "result.hpp"
#include "search_path.hpp"

CULOAD_BEGIN

/// Surveys the machine. It loads the driver and NVML, if `ask_driver` is set, and only reads every
/// other library. It judges the program that the request's `for_binary` names, which may also be a
/// package or a directory; or with an empty request, every package that uses CUDA. Fails, with
/// `error`, only if the request makes no sense: all else that is wrong is in the report.
CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked = {},
                                            bool ask_driver = true);
CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked,
                                            const doctor_options& options);

CULOAD_END

CULOAD_BEGIN_DETAIL

CULOAD_API result<doctor_report> run_doctor(const search_path& paths, const request& asked,
                                            const doctor_settings& settings);

CULOAD_END_DETAIL

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/diagnose/doctor.hpp"
#include "detail/messages/doctor_report.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN

CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked,
                                            bool ask_driver) {
  return try_doctor(paths, asked, doctor_options{ask_driver});
}

CULOAD_API result<doctor_report> try_doctor(const search_path& paths, const request& asked,
                                            const doctor_options& options) {
  return detail::run_doctor(paths, asked, {options});
}

CULOAD_API result<doctor_report> detail::run_doctor(const search_path& paths, const request& asked,
                                                    const doctor_settings& settings) {
  const doctor_plan planned = plan_for_doctor(paths, asked, settings);
  if (planned.list.error) return invalid_request(*planned.list.error);
  trace_searches(planned);
  if (planned.chosen.error && is_invalid_request(*planned.chosen.error)) {
    return to_failure(planned.chosen);
  }
  return to_doctor_report(planned, examine_machine(paths, planned, settings));
}

CULOAD_END
// NOLINTEND(misc-definitions-in-headers)

#endif
