// The public `failure` for the errors that need only a line or two.
#pragma once

#include <cuload/detail/resolve/resolution.hpp>
#include <cuload/failure.hpp>

#include "fix_text.hpp"
#include "layout.hpp"
#include "problem_text.hpp"

CULOAD_BEGIN_DETAIL

using failure_ptr = std::shared_ptr<const failure>;

inline constexpr string_view invalid_request_cause = "invalid_request";
inline constexpr string_view not_found_cause = "not_found";

/// A failure to fill in further. The message must be printable.
CULOAD_COLD inline std::shared_ptr<failure> make_failure(failure::category kind, string_view cause,
                                                         string_view message) {
  auto data = std::make_shared<failure>();
  data->kind = kind;
  data->cause = cause;
  data->message = message;
  return data;
}

CULOAD_COLD inline failure_ptr invalid_request(const problem& wrong) {
  return make_failure(failure::category::other, invalid_request_cause, describe(wrong));
}

/// For a library that `loaded_set::get` cannot give.
CULOAD_COLD inline failure_ptr member_failure(string_view name, const problem& wrong) {
  if (is_invalid_request(wrong)) return invalid_request(wrong);
  const bool is_absent = wrong.kind == problem_kind::not_in_set;
  return make_failure(failure::category::load,
                      is_absent ? not_found_cause : to_string(reason_of(wrong)),
                      cat({"cannot use ", printable(name), ": ", describe(wrong)}));
}

CULOAD_COLD inline failure_ptr symbol_failure(const problem& missing) {
  page out;
  out.line({describe(missing)});
  out.fix({describe(fix(fix_action::match_headers))});
  const auto data =
      make_failure(failure::category::symbol, to_string(reason_of(missing)), out.str());
  data->call = missing.symbol;
  return data;
}

CULOAD_END_DETAIL
