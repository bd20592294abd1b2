// What a request asks of one library's version.
#pragma once

#include <cuload/detail/base/constraint.hpp>
#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/failures/problem.hpp>
#include <cuload/detail/files/snapshot.hpp>
#include <cuload/records.hpp>

CULOAD_BEGIN_DETAIL

struct version_rule {
  constraint allowed;
  version headers;  // the library's version in the headers that the program was compiled with

  /// Adds all that `other` asks.
  void narrow(const version_rule& other) {
    allowed.narrow(other.allowed);
    headers = (std::max)(headers, other.headers);
  }
};

/// Whether both minors are known, and the library's is the older.
inline bool is_older_minor(const version& found, const version& headers) {
  return found[1] >= 0 && found[1] < headers[1];
}

inline problem unlike_headers(const found_library& library, const version& headers) {
  return problem(problem_kind::version_unlike_headers)
      .with_file(library.path)
      .with_found(library.version)
      .with_expected(headers);
}

/// Why the library's version is refused. A version that is known only in part passes if it may.
inline maybe_problem check_version(const version_rule& rule, const catalog::entry& entry,
                                   const found_library& library) {
  const version& found = library.version;
  if (rule.allowed.test(found) == answer::no) {
    return problem(problem_kind::version_outside_constraint)
        .with_file(library.path)
        .with_found(found)
        .with_expected(rule.allowed.str());
  }
  if (!rule.headers.known() || !found.known()) return {};
  const bool is_too_old = entry.needs_headers_minor && is_older_minor(found, rule.headers);
  if (found[0] != rule.headers[0] || is_too_old) return unlike_headers(library, rule.headers);
  return {};
}

/// For a version that has passed: an older minor than the headers' works, but may lack functions.
inline maybe_problem version_warning(const version_rule& rule, const found_library& library) {
  if (!rule.headers.known() || !is_older_minor(library.version, rule.headers)) return {};
  return unlike_headers(library, rule.headers);
}

/// Whether too little of `found` is known to be sure that it passes.
inline bool is_undecided(const version_rule& rule, const catalog::entry& entry,
                         const version& found) {
  const bool minor_matters = rule.headers.known() && entry.needs_headers_minor;
  return rule.allowed.test(found) != answer::yes || (minor_matters && found[1] < 0);
}

CULOAD_END_DETAIL
