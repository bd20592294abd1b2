// The rules for what this process did earlier: a fork, or work that spoilt its context.
#pragma once

#include <cuload/detail/start/actions.hpp>

#include "status.hpp"

CULOAD_BEGIN_DETAIL
namespace causes {

inline rule_result forked(const evidence& seen) {
  if (!driver_stays_uninitialised(seen)) return cannot_tell();
  if (seen.driver_origin != os::inheritance::inherited) return cannot_tell();
  return found(kind::forked_after_start, action::fork_earlier);
}

/// A context that is not current cannot be queried, so the lack of a status is not enough.
inline bool has_no_context(const evidence& seen) {
  const gpu_state* gpu = device_in_use(seen);
  return seen.context_status < cu::success && !seen.devices.empty() && gpu && !gpu->has_context;
}

inline rule_result earlier_error(const evidence& seen) {
  if (catalog::is_sticky(seen.context_status)) {
    // The hardware or MPS, not a kernel, is to blame for one that has a row.
    if (row_of_status(seen)) return cannot_tell();
    return found(kind::sticky_context_error, action::find_failed_kernel);
  }
  if (seen.context_status == cu::success || has_no_context(seen)) {
    return ruled_out(kind::any_earlier_error);
  }
  return cannot_tell();
}

}  // namespace causes
CULOAD_END_DETAIL
