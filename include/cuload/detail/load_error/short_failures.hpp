// The public `failure` for the errors that need only a line or two.
#pragma once

#include <cuload/detail/base/published.hpp>
#include <cuload/detail/failures/text/fix_text.hpp>
#include <cuload/detail/failures/text/page.hpp>
#include <cuload/detail/failures/text/problem_text.hpp>
#include <cuload/detail/load/public_records.hpp>
#include <cuload/detail/resolve/resolution.hpp>
#include <cuload/failure.hpp>

#include "actions.hpp"

CULOAD_BEGIN_DETAIL

using failure_ptr = std::shared_ptr<const failure>;

inline constexpr string_view invalid_request_cause = "invalid_request";
inline constexpr string_view not_found_cause = "not_found";

/// What `set_error_note` was given. The first is the current one.
inline published<string> error_notes;

/// The last lines of every message.
inline string message_ending() {
  page out;
  out.line({"(reported by cuload ", CULOAD_VERSION_MAJOR, ".", CULOAD_VERSION_MINOR, ".",
            CULOAD_VERSION_PATCH, ")"});
  if (const auto* note = error_notes.first()) {
    for (const string_view line : split(note->value, "\r\n")) out.line({line});
  }
  return out.str();
}

/// A failure to fill in further. The message must be printable.
inline std::shared_ptr<failure> make_failure(failure::category kind, string_view cause,
                                             string_view message) {
  auto data = new_shared<failure>();
  data->kind = kind;
  fill(data->cause, cause);
  fill(data->message, cat({message, "\n", message_ending()}));
  return data;
}

inline failure_ptr invalid_request(const problem& wrong) {
  return make_failure(failure::category::other, invalid_request_cause, describe(wrong));
}

/// For a library that `loaded_set::get` cannot give.
inline failure_ptr member_failure(string_view name, const problem& wrong) {
  if (is_invalid_request(wrong)) return invalid_request(wrong);
  const bool is_absent = wrong.kind == problem_kind::not_in_set;
  return make_failure(failure::category::load,
                      is_absent ? not_found_cause : to_string(reason_of(wrong)),
                      cat({"cannot use ", printable(name), ": ", describe(wrong)}));
}

inline failure_ptr symbol_failure(const problem& missing) {
  page out;
  out.line({describe(missing)});
  out.fix({describe(fix(fix_action::match_headers))});
  const auto data =
      make_failure(failure::category::symbol, to_string(reason_of(missing)), out.str());
  fill(data->call, missing.symbol);
  return data;
}

CULOAD_END_DETAIL
