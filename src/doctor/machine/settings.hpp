// What the command adds to the doctor: it runs programs for it, and runs the doctor itself in a
// child process, which may crash or hang.
#pragma once

#include <functional>

#include <cuload/doctor_report.hpp>
#include <cuload/request.hpp>
#include <cuload/result.hpp>
#include <cuload/search_path.hpp>

#include "doctor/watch/records.hpp"

CULOAD_BEGIN_DETAIL

/// The doctor's steps, in order. `imports` and `driver` run code that is not cuload's.
enum class doctor_step { installs, programs, imports, driver, device_code };

enum class driver_failure { none, no_answer, crash };

/// What a `cuload run` around the doctor has the system loader open, and for whom.
struct inherited_redirection {
  std::string soname;
  std::string path;
  std::vector<std::string>
      owners;              ///< Real paths of files or directories; empty for every process.
  bool is_forced = false;  ///< Otherwise it stands in only for a missing or faulty file.
  std::vector<std::string> faulty = {};  ///< Real paths.
};

/// The machines to judge for, in place of this one. Either part may be absent.
struct fleet {
  std::vector<device> devices;
  version driver_cuda;

  [[nodiscard]] bool is_given() const { return !devices.empty() || driver_cuda.known(); }
};

struct doctor_settings : doctor_options {
  /// What became of the driver in an earlier try. It is reported, and the driver is not asked.
  driver_failure earlier_try = driver_failure::none;
  std::function<void(doctor_step)> on_step = {};  ///< Called as each step begins.

  const importer* python = nullptr;         ///< If it is null, no package is imported.
  const command_record* command = nullptr;  ///< If it is set, it is judged in place of packages.
  bool python_is_implied = false;           ///< A command that names no Python would take this one.
  bool expects_programs = false;            ///< If so, the report says that it has found none.
  std::string remark = {};                  ///< On the choice of environment, for the first line.
  std::vector<inherited_redirection> redirections = {};

  std::string wheel = {};  ///< If not empty, the search path has this file unpacked, and no more.
  detail::fleet fleet = {};
  bool is_strict = false;
};

/// As `try_doctor`.
result<doctor_report> run_doctor(const search_path& paths, const request& asked,
                                 const doctor_settings& settings);

/// Gives `take` what NVML shows of each GPU, again and again until it returns false. It makes no
/// context, and does nothing where there is no NVML.
void sample_gpus(const search_path& paths, const std::function<bool(std::vector<device>)>& take);

CULOAD_END_DETAIL
