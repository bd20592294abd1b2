// The doctor's problems with the machine itself.
#pragma once

#include <cuload/detail/load/public_records.hpp>
#include <cuload/detail/start/text/advice.hpp>
#include <cuload/doctor_report.hpp>

#include "doctor/machine/settings.hpp"

CULOAD_BEGIN_DETAIL

inline string with_suspects(string text, const strings& suspects) {
  for (std::size_t i = 0; i < suspects.size(); ++i) {
    text += cat({i == 0 ? ". Suspect: " : ". Or else: ", suspects[i]});
  }
  return text;
}

inline doctor_report::problem machine_problem(const conclusion& concluded, const evidence& seen) {
  doctor_report::problem out = {
      to_string(concluded.cause),
      with_suspects(describe(concluded.what, seen), describe(concluded.suspects, seen)),
      describe(concluded.advice)};
  fill_each(out.other_fixes, describe(concluded.other_advice));
  return out;
}

/// For a driver that hung or crashed. `seen` has the host's evidence alone.
inline doctor_report::problem stuck_driver_problem(driver_failure failure, const evidence& seen) {
  const bool crashed = failure == driver_failure::crash;
  conclusion concluded;
  concluded.what =
      problem(crashed ? problem_kind::driver_crashed : problem_kind::driver_did_not_answer);
  concluded.advice = fix(fix_action::check_stuck_driver);
  const rule_result mps = causes::mps_behind_stuck_driver(seen);
  if (mps.state == rule_state::suspect) {
    concluded.suspects = {mps.what};
    concluded.other_advice = {concluded.advice};
    concluded.advice = *mps.advice;
  }
  doctor_report::problem stuck = machine_problem(concluded, seen);
  stuck.cause = to_string(reason::load_failed);
  return stuck;
}

CULOAD_END_DETAIL
