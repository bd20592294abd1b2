// What the command needs to run the doctor in a child process, which may crash or hang.
#pragma once

#include <functional>

#include <cuload/doctor_report.hpp>
#include <cuload/request.hpp>
#include <cuload/result.hpp>
#include <cuload/search_path.hpp>

CULOAD_BEGIN_DETAIL

/// The doctor's steps, in order. Only `driver` runs code that is not cuload's.
enum class doctor_step { installs, programs, driver, device_code };

enum class driver_failure { none, no_answer, crash };

struct doctor_settings : doctor_options {
  /// What became of the driver in an earlier try. It is reported, and the driver is not asked.
  driver_failure earlier_try = driver_failure::none;
  std::function<void(doctor_step)> on_step = {};  ///< Called as each step begins.
};

/// As `try_doctor`.
result<doctor_report> run_doctor(const search_path& paths, const request& asked,
                                 const doctor_settings& settings);

CULOAD_END_DETAIL
