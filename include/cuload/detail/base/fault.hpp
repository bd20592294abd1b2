#pragma once

#include <memory>
#include <optional>

#include <cuload/detail/messages/fix_text.hpp>
#include <cuload/detail/messages/problem_text.hpp>
#include <cuload/failure.hpp>

CULOAD_BEGIN_DETAIL

/// What is wrong with one file. The detail reads on from the file's name: "is empty".
struct fault {
  fault() = default;
  fault(cuload::reason why, std::string words) : reason(why), detail(std::move(words)) {}
  fault(const problem& wrong) : reason(reason_of(wrong)), detail(describe(wrong)) {}
  cuload::reason reason = cuload::reason::unreadable;
  std::string detail;
};

using maybe_fault = std::optional<fault>;
using failure_ptr = std::shared_ptr<const failure>;

CULOAD_COLD inline maybe_fault refuse(reason why, std::initializer_list<piece> detail) {
  return fault{why, cat(detail)};
}

/// A failure to fill in. The message must be printable.
CULOAD_COLD inline std::shared_ptr<failure> make_failure(failure::category kind, string_view cause,
                                                         string_view message) {
  auto made = std::make_shared<failure>();
  made->kind = kind;
  made->cause = cause;
  made->message = message;
  return made;
}

CULOAD_COLD inline failure_ptr invalid_request(std::initializer_list<piece> message) {
  return make_failure(failure::category::other, "invalid_request", printable(cat(message)));
}

CULOAD_END_DETAIL
