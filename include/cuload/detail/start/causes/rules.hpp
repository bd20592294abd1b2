// From evidence to a cause: rules, tried in order.
//
// To add a rule, write it in the file of its topic and give it a row here. Its kinds go in
// failures/problem_kind.hpp and their sentences in start/text/causes.hpp.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "access.hpp"
#include "context.hpp"
#include "device.hpp"
#include "device_memory.hpp"
#include "driver.hpp"
#include "hardware.hpp"
#include "host_memory.hpp"
#include "sharing.hpp"
#include "status.hpp"
#include "suspects.hpp"
#include "visibility.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

/// What a cause is taken for when a rule before it has found another.
enum class if_second { symptom, suspect };

struct rule {
  cuload::cause cause;
  rule_result (*apply)(const evidence&);
  if_second counts_as;
};

/// The first that is found is the cause: each would bring on the symptoms of those after it.
inline constexpr rule rules[] = {
    {cause::stub_driver, stub_driver, if_second::symptom},
    {cause::no_driver, no_driver, if_second::symptom},
    {cause::no_driver, status_says<cause::no_driver>, if_second::symptom},
    {cause::driver_mismatch, wsl_mismatch, if_second::symptom},
    {cause::driver_mismatch, driver_mismatch, if_second::symptom},
    {cause::driver_too_old, driver_too_old, if_second::symptom},
    {cause::driver_too_old, status_says<cause::driver_too_old>, if_second::symptom},
    {cause::forked, forked, if_second::suspect},
    {cause::device_fault, status_says<cause::device_fault>, if_second::suspect},
    {cause::device_fault, lost_gpu, if_second::suspect},
    {cause::device_access, unlicensed_vgpu, if_second::suspect},
    {cause::device_access, mps_refused, if_second::symptom},
    {cause::device_access, why_not_ready, if_second::symptom},
    {cause::device_access, status_says<cause::device_access>, if_second::symptom},
    {cause::device_busy, status_says<cause::device_busy>, if_second::suspect},
    {cause::earlier_error, status_says<cause::earlier_error>, if_second::suspect},
    {cause::host_memory, host_memory, if_second::suspect},
    {cause::no_device, wrong_module_flavour, if_second::symptom},
    {cause::no_device, undriven_gpu, if_second::symptom},
    {cause::no_device, withheld_from_job, if_second::symptom},
    {cause::device_access, device_access, if_second::symptom},
    {cause::no_device, no_device, if_second::symptom},
    {cause::earlier_error, earlier_error, if_second::suspect},
    {cause::device_busy, device_busy, if_second::suspect},
    {cause::unsupported_device, unsupported_device, if_second::suspect},
    {cause::unsupported_device, status_says<cause::unsupported_device>, if_second::symptom},
    {cause::out_of_memory, out_of_memory, if_second::suspect},
};

}  // namespace causes

/// What the rules make of the evidence, together. The public `diagnosis` is this in words.
struct conclusion {
  cuload::cause cause = cuload::cause::unknown;
  problem what = problem(problem_kind::no_cause_found);
  /// For the cause; where nothing explains the failure, for the first suspect.
  fix advice = fix(fix_action::report_bug);
  fixes other_advice;        ///< For the other suspects, where nothing explains the failure.
  vector<problem> suspects;  ///< The likeliest first.
  vector<problem> ruled_out;
  bool suspects_device_memory = false;
};

/// What the table of rules gives, before the advice is chosen.
struct findings {
  conclusion all;
  bool is_explained = false;
  vector<rule_result> suspects;
};

inline void add_suspect(findings& found, cause suspected, const rule_result& result) {
  if (suspected == cause::out_of_memory) found.all.suspects_device_memory = true;
  found.suspects.push_back(result);
}

inline void add_found(findings& found, const causes::rule& rule, const rule_result& result) {
  if (found.all.cause == cause::unknown) {
    found.all.cause = rule.cause;
    found.all.what = result.what;
    found.all.advice = *result.advice;
    found.is_explained = result.state == rule_state::found;
  } else if (rule.counts_as == causes::if_second::suspect) {
    add_suspect(found, rule.cause, result);
  }
}

inline findings apply_rules(const evidence& seen) {
  findings found;
  if (const causes::status_row* row = causes::row_of_status(seen)) {
    found.all.what = problem(row->what);
    found.all.advice = causes::next_step(*row, seen);
  } else if (init_failed(seen)) {
    found.all.what = problem(problem_kind::init_failed);
  }
  for (const causes::rule& rule : causes::rules) {
    const rule_result result = rule.apply(seen);
    switch (result.state) {
      case rule_state::found:
      case rule_state::unexplained: add_found(found, rule, result); break;
      case rule_state::suspect: add_suspect(found, rule.cause, result); break;
      case rule_state::ruled_out: found.all.ruled_out.push_back(result.what); break;
      case rule_state::unknown: break;
    }
  }
  return found;
}

/// Adds the suspects that fit the status. They go before those that any failure would have.
inline void add_likely_suspects(conclusion& all, fixes& steps, const evidence& seen) {
  for (const auto rule : causes::suspect_rules) {
    const rule_result result = rule(seen);
    if (result.state != rule_state::suspect) continue;
    all.suspects.push_back(result.what);
    steps.push_back(*result.advice);
  }
}

inline bool has_suspect(const conclusion& all, problem_kind what) {
  const auto is_it = [&](const problem& suspect) { return suspect.kind == what; };
  return any_of(all.suspects, is_it);
}

inline conclusion diagnose(const evidence& seen) {
  findings found = apply_rules(seen);
  conclusion all = std::move(found.all);
  fixes steps;
  if (!found.is_explained) add_likely_suspects(all, steps, seen);
  for (const rule_result& result : found.suspects) {
    if (has_suspect(all, result.what.kind)) continue;
    all.suspects.push_back(result.what);
    if (all.cause == cause::unknown) steps.push_back(*result.advice);
  }
  if (steps.empty()) return all;
  if (all.advice.action != fix_action::report_bug) steps.push_back(all.advice);
  all.advice = steps.front();
  all.other_advice = span<fix>(steps.begin() + 1, steps.size() - 1);
  return all;
}

/// Whether a second try might succeed once the framework has released its cache.
inline bool more_device_memory_may_help(const conclusion& all) {
  if (all.cause == cause::unknown) return all.suspects_device_memory;
  return all.cause == cause::out_of_memory;
}

CULOAD_END_DETAIL
