// Fills in an init_error.
#pragma once

#include <cuload/detail/failures/text/fix_text.hpp>
#include <cuload/detail/load_error/short_failures.hpp>
#include <cuload/detail/start/failed_start.hpp>

#include "advice.hpp"
#include "causes.hpp"
#include "machine_rows.hpp"

CULOAD_BEGIN_DETAIL

inline void fill(diagnosis& out, const start_diagnosis& diagnosed) {
  const conclusion& concluded = diagnosed.concluded;
  const evidence& seen = diagnosed.seen;
  out.cause = concluded.cause;
  fill(out.evidence, describe(concluded.what, seen));
  fill(out.fix, describe(concluded.advice));
  fill_each(out.suspects, describe(concluded.suspects, seen));
  fill_each(out.ruled_out, describe(concluded.ruled_out, seen));
  fill_each(out.libraries, diagnosed.libraries);
  fill(out.driver, seen.driver);
  fill_each(out.devices, seen.devices);
  if (const gpu_state* gpu = device_in_use(seen)) fill(out.device.emplace(), *gpu);
}

/// The function's name, or what stands in for it.
inline string call_name(const start_attempt& attempt) {
  switch (attempt.kind) {
    case attempt_kind::users_create: return "creating a handle of " + title(attempt.library.name);
    case attempt_kind::start: return "starting " + title(attempt.library.name);
    case attempt_kind::call:
    case attempt_kind::driver_call:
    case attempt_kind::survey: break;
  }
  return attempt.function;
}

inline void write_other_devices(page& out, const evidence& seen) {
  strings others;
  for (const gpu_state& gpu : seen.devices) {
    if (&gpu != device_in_use(seen)) others.push_back(describe(gpu));
  }
  out.rows("other devices", others, 3, "devices");
}

inline void write_libraries_in_process(page& out, span<found_library> libraries) {
  strings rows;
  for (const found_library& library : libraries) {
    rows.push_back(library.path);
    if (library.version.known()) rows.back() += cat({"  ", library.version});
  }
  out.rows("libraries", rows, 5, "files");
}

/// All that follows the cause and the status.
inline void write_diagnosis(page& out, const start_diagnosis& diagnosed) {
  if (const gpu_state* gpu = device_in_use(diagnosed.seen)) out.row("device", {describe(*gpu)});
  write_memory(out, diagnosed.memory);
  write_other_devices(out, diagnosed.seen);
  write_driver(out, diagnosed.seen.driver);
  write_surroundings(out, diagnosed.seen);
  write_libraries_in_process(out, diagnosed.libraries);
  out.rows("note", describe(diagnosed.attempt.notes, diagnosed.seen), 4, "notes");
  out.rows("suspect", describe(diagnosed.concluded.suspects, diagnosed.seen), 4, "suspects");
  write_wrapped(out, "ruled out", "", describe(diagnosed.concluded.ruled_out, diagnosed.seen), ";");
  out.fix(describe_advice(diagnosed.concluded));
}

inline void add_diagnosis(failure& failed, const start_diagnosis& diagnosed) {
  fill(failed.diagnosis.emplace(), diagnosed);
  fill(failed.memory.emplace(), diagnosed.memory);
  if (diagnosed.attempt.cuda.known()) failed.cuda = diagnosed.attempt.cuda[0];
}

inline failure_ptr to_failure(const start_diagnosis& diagnosed) {
  const start_attempt& attempt = diagnosed.attempt;
  const conclusion& concluded = diagnosed.concluded;
  const string call = call_name(attempt);
  const string status_name =
      has_error_status(attempt) ? name_or_number(diagnosed.status_name, attempt.status) : "";
  page out;
  out.line({call, " failed: ", describe(concluded.what, diagnosed.seen)});
  out.row("cause", {to_string(concluded.cause)});
  if (!status_name.empty()) out.row("status", {status_name, " (", attempt.status, ")"});
  write_diagnosis(out, diagnosed);

  auto failed = make_failure(failure::category::init, to_string(concluded.cause), out.str());
  add_diagnosis(*failed, diagnosed);
  fill(failed->call, call);
  failed->status = attempt.status;
  fill(failed->status_name, status_name);
  return failed;
}

CULOAD_END_DETAIL
