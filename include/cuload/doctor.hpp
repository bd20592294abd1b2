// A survey of the machine: what `cuload doctor` prints. Any thread may call it. It is not
// header-only: link cuload::doctor.
#pragma once

#include "doctor_report.hpp"
#include "programs.hpp"
#include "request.hpp"
#include "result.hpp"
#include "search_path.hpp"

CULOAD_BEGIN

/// Surveys the machine. It loads the driver and NVML, if `options.ask_driver` is set, and only
/// reads every other library. It judges the program that the request's `for_binary` names, which
/// may also be a package or a directory; or with an empty request, every package that uses CUDA.
/// Fails, with `error`, only if the request makes no sense: all else that is wrong is in the
/// report.
CULOAD_HIDDEN result<doctor_report> try_doctor(const search_path& paths, const request& asked = {},
                                               const doctor_options& options = {});

CULOAD_END
