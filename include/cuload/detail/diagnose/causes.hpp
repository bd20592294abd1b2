// From evidence to a cause: one rule for each, tried in order.
//
// To add a rule, write it in the file of its topic and give it a row here. Its kinds go in
// failures/problem_kind.hpp and their sentences in messages/cause_text.hpp.
#pragma once

#include "access_causes.hpp"
#include "context_causes.hpp"
#include "device_causes.hpp"
#include "device_memory_causes.hpp"
#include "driver_causes.hpp"
#include "host_memory_causes.hpp"
#include "visibility_causes.hpp"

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
    {cause::driver_mismatch, driver_mismatch, if_second::symptom},
    {cause::driver_too_old, driver_too_old, if_second::symptom},
    {cause::forked, forked, if_second::suspect},
    {cause::host_memory, host_memory, if_second::suspect},
    {cause::device_access, device_access, if_second::symptom},
    {cause::no_device, no_device, if_second::symptom},
    {cause::earlier_error, earlier_error, if_second::suspect},
    {cause::device_busy, device_busy, if_second::suspect},
    {cause::unsupported_device, unsupported_device, if_second::suspect},
    {cause::out_of_memory, out_of_memory, if_second::suspect},
};

}  // namespace causes

/// What the rules make of the evidence, together. The public `diagnosis` is this in words.
struct conclusion {
  cuload::cause cause = cuload::cause::unknown;
  problem what = problem(problem_kind::no_cause_found);
  /// For the cause; failing that, for the first suspect.
  fix advice = fix(fix_action::report_bug);
  std::vector<problem> suspects;
  std::vector<problem> ruled_out;
  bool suspects_device_memory = false;
};

inline void add_suspect(conclusion& all, cause suspected, const rule_result& result) {
  if (all.cause == cause::unknown && all.suspects.empty()) all.advice = *result.advice;
  if (suspected == cause::out_of_memory) all.suspects_device_memory = true;
  all.suspects.push_back(result.what);
}

inline void add_found(conclusion& all, const causes::rule& rule, const rule_result& result) {
  if (all.cause == cause::unknown) {
    all.cause = rule.cause;
    all.what = result.what;
    all.advice = *result.advice;
  } else if (rule.counts_as == causes::if_second::suspect) {
    add_suspect(all, rule.cause, result);
  }
}

CULOAD_COLD inline conclusion diagnose(const evidence& seen) {
  conclusion all;
  if (seen.init_status > cu::success) all.what = problem(problem_kind::init_failed);
  for (const causes::rule& rule : causes::rules) {
    const rule_result result = rule.apply(seen);
    switch (result.state) {
      case rule_state::found: add_found(all, rule, result); break;
      case rule_state::suspect: add_suspect(all, rule.cause, result); break;
      case rule_state::ruled_out: all.ruled_out.push_back(result.what); break;
      case rule_state::unknown: break;
    }
  }
  return all;
}

/// Whether a second try might succeed once the framework has released its cache.
inline bool more_device_memory_may_help(const conclusion& all) {
  if (all.cause == cause::unknown) return all.suspects_device_memory;
  return all.cause == cause::out_of_memory;
}

CULOAD_END_DETAIL
