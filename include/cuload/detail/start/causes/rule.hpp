// What a rule says of its cause. A rule reads the evidence and nothing else.
#pragma once

#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/start/actions.hpp>
#include <cuload/detail/start/survey/evidence.hpp>

CULOAD_BEGIN_DETAIL

enum class rule_state {
  unknown,
  ruled_out,
  suspect,
  unexplained,  ///< The cause is certain, but not what lies behind it, so suspects are listed.
  found,
};

struct rule_result {
  rule_state state = rule_state::unknown;
  problem what = problem(problem_kind::no_cause_found);
  optional<fix> advice;  ///< Present for a suspect, and for a cause that is found.
};

namespace causes {

using kind = problem_kind;
namespace action = fix_action;

inline rule_result found(const problem& what, const fix& advice) {
  return {rule_state::found, what, advice};
}

inline rule_result unexplained(const problem& what, const fix& advice) {
  return {rule_state::unexplained, what, advice};
}

inline rule_result suspect(const problem& what, const fix& advice) {
  return {rule_state::suspect, what, advice};
}

inline rule_result ruled_out(const problem& what) {
  return {rule_state::ruled_out, what, std::nullopt};
}

// The same, for records that have no fields.
inline rule_result found(kind what, action_id advice) { return found(problem(what), fix(advice)); }

inline rule_result suspect(kind what, action_id advice) {
  return suspect(problem(what), fix(advice));
}

inline rule_result ruled_out(kind what) { return ruled_out(problem(what)); }

inline rule_result cannot_tell() { return {}; }

}  // namespace causes
CULOAD_END_DETAIL
