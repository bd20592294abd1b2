// From the facts about device code to a verdict, its reason and its fix.
#pragma once

#include <cuload/detail/load_error/actions.hpp>

#include "actions.hpp"
#include "fixes.hpp"

CULOAD_BEGIN_DETAIL

inline verdict verdict_of(const code_facts& facts) {
  if (facts.obstacle) return verdict::unknown;
  if (facts.library.listed()) return verdict_on_nvidia_library(facts.counted);
  return verdict_on_binary(facts.counted);
}

inline problem why_unknown(const code_facts& facts) {
  using kind = problem_kind;
  if (facts.obstacle) return *facts.obstacle;
  if (has_kind(facts.contents, code_kind::unknown)) return problem(kind::unknown_kind_of_code);
  if (facts.counted.total == 0) {
    if (has_kind(facts.contents, code_kind::lto)) return problem(kind::only_lto_code);
    return problem(kind::no_kernels);
  }
  if (facts.counted.hindered.driver_may_not_unpack) {
    return problem(kind::code_is_concatenated)
        .with_found(facts.terms.driver_cuda)
        .with_expected(first_cuda_with_concatenation);
  }
  if (catalog::is_tegra(facts.terms.arch)) return problem(kind::code_uncertain_on_tegra);
  return problem(kind::code_may_be_arch_specific);
}

inline void explain_unknown(code_assessment& code) {
  const code_facts& facts = code.facts;
  code.why = why_unknown(facts);
  if (code.why.kind == problem_kind::code_is_concatenated) return;
  if (facts.counted[fit::uncertain] != 0 && catalog::is_tegra(facts.terms.arch)) {
    code.advice = get_native_code(facts);
  }
}

inline void explain_jit(code_assessment& code) {
  const string& variable = code.facts.terms.sass_disabled_by;
  code.why = problem(problem_kind::code_needs_jit).with_symbol(variable);
  if (variable.empty()) {
    code.advice = get_native_code(code.facts);
  } else {
    code.advice = fix(fix_action::unset_variable, {variable});
  }
}

inline void explain_turned_off(code_assessment& code) {
  const string& variable = code.facts.counted.hindered.variable;
  code.why = problem(problem_kind::code_turned_off).with_symbol(variable);
  code.advice = fix(fix_action::unset_variable, {variable});
}

inline void explain_ir_too_new(code_assessment& code) {
  const code_facts& facts = code.facts;
  const version cuda_needed = facts.counted.hindered.cuda_needed;
  code.why = problem(problem_kind::ptx_too_new)
                 .with_found(facts.terms.driver_cuda)
                 .with_expected(cuda_needed);
  code.advice = fix(fix_action::update_driver, {driver_branch_for(cuda_needed)})
                    .followed_by(get_native_code(facts));
}

/// For `partial` and `cannot_run`.
inline void explain_unusable(code_assessment& code) {
  const fit_count& counted = code.facts.counted;
  if (counted[fit::turned_off] != 0) return explain_turned_off(code);
  if (counted[fit::ir_too_new] != 0) return explain_ir_too_new(code);
  code.why =
      problem(cannot_run(code) ? problem_kind::code_missing : problem_kind::some_code_missing);
  code.advice = get_native_code(code.facts);
}

inline code_assessment assess(code_facts facts) {
  code_assessment code;
  code.verdict = verdict_of(facts);
  code.facts = std::move(facts);
  switch (code.verdict) {
    case verdict::native: code.why = problem(problem_kind::code_is_native); break;
    case verdict::jit: explain_jit(code); break;
    case verdict::unknown: explain_unknown(code); break;
    case verdict::partial:
    case verdict::cannot_run: explain_unusable(code); break;
  }
  return code;
}

CULOAD_END_DETAIL
