// The advice that a diagnosis comes to.
#pragma once

#include <cuload/detail/failures/text/fix_text.hpp>
#include <cuload/detail/start/actions.hpp>
#include <cuload/detail/start/causes/rules.hpp>

#include "causes.hpp"

CULOAD_BEGIN_DETAIL

/// The fix, and then those for the other suspects.
inline strings describe_advice(const conclusion& concluded) {
  strings steps = describe(concluded.other_advice);
  steps.prepend(describe(concluded.advice));
  return steps;
}

CULOAD_END_DETAIL
