// Fills in the public types that describe device code.
#pragma once

#include <cuload/code_records.hpp>
#include <cuload/detail/failures/text/fix_text.hpp>
#include <cuload/detail/load_error/short_failures.hpp>

#include "text.hpp"

CULOAD_BEGIN_DETAIL

constexpr const char* name_of(code_kind kind) {
  constexpr const char* names[] = {"sass", "ptx", "tile", "lto", "unknown"};
  return names[static_cast<int>(kind)];
}

inline std::vector<code_entry> to_entries(const code_listing& listing) {
  std::vector<code_entry> entries;
  for (const listed_code& row : listing) {
    entries.push_back({name_of(row.kind), target_name("sm_", row), row.count, row.ptx_version});
  }
  return entries;
}

inline code_verdict to_verdict(const code_assessment& code) {
  code_verdict judged;
  judged.verdict = code.verdict;
  judged.reason = describe(code);
  if (code.advice) judged.fix = describe(*code.advice);
  return judged;
}

inline string describe_unreadable_code(const string& path, const problem& why) {
  return printable(
      cat({"cannot read the device code of ", path, ": it ", describe_beside(path, why)}));
}

inline failure_ptr unreadable_code(const string& path, const problem& why) {
  return make_failure(failure::category::other, to_string(reason_of(why)),
                      describe_unreadable_code(path, why));
}

CULOAD_END_DETAIL
