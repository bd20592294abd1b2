// Turns a status into an exception. Any thread may call these, and success costs one comparison.
#pragma once

#include "function.hpp"

CULOAD_BEGIN_DETAIL

/// Each library's header names the tag of its status type here.
template <class Code>
struct tag_of_status;

/// The number of an error; 0 for success. A library whose statuses differ specialises this.
template <class Code>
constexpr int error_in(Code status) {
  return static_cast<int>(status);
}

CULOAD_API std::shared_ptr<const failure> status_failure(const tag_info& tag, int status,
                                                         const char* call);
CULOAD_API std::shared_ptr<const failure> create_failure(const tag_info& tag, int status,
                                                         int device);

CULOAD_END_DETAIL

/// Ties a library's tag to its status type.
#define CULOAD_DETAIL_STATUS(tag, status) \
  template <>                             \
  struct tag_of_status<status> {          \
    using type = tag;                     \
  }

CULOAD_BEGIN

/// Fails with `status_error` unless the status is success. One that a failed create gives
/// carries the cause and the memory state, and a failed allocation the memory state. An error that
/// a missing architecture causes is explained, where this module's device code bears that out.
/// `call` names the call in the message.
template <class Code, class Tag = typename detail::tag_of_status<Code>::type>
CULOAD_HIDDEN inline result<void> try_check(Code status, const char* call = nullptr) {
  const int number = detail::error_in(status);
  if (number == 0) return {};
  return detail::status_failure(detail::info_of<Tag>(), number, call);
}
template <class Code, class Tag = typename detail::tag_of_status<Code>::type>
CULOAD_HIDDEN CULOAD_THROWS inline void check(Code status, const char* call = nullptr) {
  const int number = detail::error_in(status);
  if (number != 0) detail::raise(detail::status_failure(detail::info_of<Tag>(), number, call));
}

/// For the status of a create call of your own: fails with `init_error`, and the whole diagnosis.
/// `device` is the one to report on where no context is current. The release hook is not run.
template <class Code, class Tag = typename detail::tag_of_status<Code>::type>
CULOAD_HIDDEN result<void> try_check_create(Code status, int device = 0) {
  const int number = detail::error_in(status);
  if (number == 0) return {};
  return detail::create_failure(detail::info_of<Tag>(), number, device);
}
template <class Code, class Tag = typename detail::tag_of_status<Code>::type>
CULOAD_HIDDEN CULOAD_THROWS void check_create(Code status, int device = 0) {
  try_check_create(status, device).value();
}

CULOAD_END

#if CULOAD_DETAIL_DEFINITIONS

#include "detail/start/failed_call.hpp"
#include "detail/start/failed_start.hpp"
#include "detail/start/text/start_report.hpp"
#include "detail/start/text/status_report.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): CULOAD_API is inline, or one file compiles this
CULOAD_BEGIN_DETAIL

CULOAD_API failure_ptr status_failure(const tag_info& tag, int status, const char* call) {
  const arena_scope scope;
  return to_failure(diagnose_status(tag, status), call);
}

CULOAD_API failure_ptr create_failure(const tag_info& tag, int status, int device) {
  const arena_scope scope;
  return to_failure(diagnose_users_create(tag, status, device));
}

CULOAD_END_DETAIL
// NOLINTEND(misc-definitions-in-headers)

#endif
