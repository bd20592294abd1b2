// What a request asks of one library's version.
#pragma once

#include <cuload/detail/base/constraint.hpp>
#include <cuload/detail/base/fault.hpp>
#include <cuload/detail/catalog/names.hpp>
#include <cuload/detail/catalog/releases.hpp>

CULOAD_BEGIN_DETAIL

struct requirement {
  constraint rule;
  version built_with;  // the headers'

  void narrow(const requirement& other) {
    rule.narrow(other.rule);
    built_with = (std::max)(built_with, other.built_with);
  }

  /// The constraint that would meet both parts, for a suggested command.
  [[nodiscard]] std::string for_pip(const library_name& library) const {
    if (!library.entry->needs_headers_minor) return rule.str();
    // One package has had several SONAMEs.
    if (!built_with.known())
      return rule.empty() && !library.abi.empty() ? cat({"==", library.abi, ".*"}) : rule.str();
    return cat({">=", built_with[0], ".", built_with[1], ",<", built_with[0] + 1,
                rule.empty() ? "" : ",", rule.str()});
  }
};

struct version_check {
  maybe_fault problem;
  std::string warning;
  bool certain = true;  // false where only loading it can tell
};

inline version_check check_version(const requirement& wanted, const library_name& library,
                                   const version& found) {
  version_check result;
  const answer passes = wanted.rule.test(found);
  result.certain = passes == answer::yes;
  if (passes == answer::no) {
    result.problem = refuse(reason::wrong_version, {"is ", found, ", not ", wanted.rule.str()});
    return result;
  }
  const version& headers = wanted.built_with;
  if (!headers.known()) return result;
  const bool strict = library.entry->needs_headers_minor;
  const bool older = found[1] >= 0 && found[1] < headers[1];
  const std::string words = cat({"is ", found, ", and the program was built with ", headers});
  if (found.known() && (found[0] != headers[0] || (older && strict))) {
    result.problem = fault{reason::wrong_version, words};
  } else if (older) {
    result.warning = words;
  }
  if (strict && found[1] < 0) result.certain = false;
  return result;
}

/// The faults that `request::lenient` turns into warnings.
constexpr bool waivable(reason why) {
  return why == reason::wrong_version || why == reason::wrong_cuda ||
         why == reason::mixed_release || why == reason::already_loaded;
}

CULOAD_END_DETAIL
