// Fills in a status_error.
#pragma once

#include <cuload/detail/device_code/report.hpp>
#include <cuload/detail/start/failed_call.hpp>

#include "start_report.hpp"

CULOAD_BEGIN_DETAIL

inline string status_headline(const status_diagnosis& diagnosed, const char* call) {
  string text = call ? call : "a call to " + title(diagnosed.library);
  text += cat({" failed: ", name_or_number(diagnosed.status_name, diagnosed.status), " (",
               diagnosed.status, ")"});
  if (!diagnosed.status_text.empty()) text += ", " + diagnosed.status_text;
  return text;
}

inline void write_unserved_device(page& out, const unserved_device& unserved) {
  const code_verdict judged = to_verdict(unserved.code);
  out.row("device", {describe(unserved.gpu)});
  out.row(to_string(judged.verdict), {unserved.file, ": ", judged.reason});
  out.fix({judged.fix});
}

inline void write_cause_of_status(page& out, const status_diagnosis& diagnosed) {
  const conclusion& concluded = diagnosed.concluded;
  const bool figures_say_it = concluded.cause == cause::out_of_memory && diagnosed.memory;
  if (!figures_say_it) {
    out.row(to_string(concluded.cause), {describe(concluded.what, diagnosed.seen)});
  }
  out.rows("suspect", describe(concluded.suspects, diagnosed.seen), 4, "suspects");
  out.fix(describe_advice(concluded));
}

inline string write_status_error(const status_diagnosis& diagnosed, const char* call) {
  page out;
  out.line({status_headline(diagnosed, call)});
  if (const start_diagnosis* start = diagnosed.as_create) {
    const conclusion& concluded = start->concluded;
    // The call may not have been a create, and a framework's GPU is often full.
    out.row("likely cause",
            {to_string(concluded.cause), ": ", describe(concluded.what, start->seen)});
    write_diagnosis(out, *start);
    return out.str();
  }
  if (diagnosed.unserved) write_unserved_device(out, *diagnosed.unserved);
  if (diagnosed.memory) {
    if (const gpu_state* gpu = device_in_use(diagnosed.seen)) out.row("device", {describe(*gpu)});
    write_memory(out, *diagnosed.memory);
  }
  if (diagnosed.concluded.cause != cause::unknown || init_failed(diagnosed.seen)) {
    write_cause_of_status(out, diagnosed);
  }
  return out.str();
}

/// `call` is the user's name for the call, or null.
inline failure_ptr to_failure(const status_diagnosis& diagnosed, const char* call) {
  auto failed =
      make_failure(failure::category::status, "status", write_status_error(diagnosed, call));
  if (call) fill(failed->call, call);
  failed->status = diagnosed.status;
  fill(failed->status_name, name_or_number(diagnosed.status_name, diagnosed.status));
  if (diagnosed.as_create) add_diagnosis(*failed, *diagnosed.as_create);
  if (diagnosed.memory) fill(failed->memory.emplace(), *diagnosed.memory);
  return failed;
}

CULOAD_END_DETAIL
