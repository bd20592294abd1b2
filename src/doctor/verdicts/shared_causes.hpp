// Faults that several programs meet in different ways, and that have one cause. The report words
// them alike, so that they become one problem.
#pragma once

#include "verdicts.hpp"

CULOAD_BEGIN_DETAIL

/// Whether a file is neither a wheel's nor conda's, or is of a package that is installed editable.
inline bool is_built_by_user(const program& user, const missing_code& missing) {
  const string& path = missing.path;
  const bool is_in_site =
      contains(path, "-packages") || (!user.site.empty() && starts_with(path, user.site));
  return !user.is_from_conda && missing.conda_package.empty() && !is_in_site;
}

/// Whether the user has to get another build of a package, and cannot rebuild the file.
inline bool needs_other_build(const program_verdict& judged, const missing_code& missing) {
  return !judged.is_from_maintainer && !is_built_by_user(judged.predicted->user, missing) &&
         missing.code.why.kind != problem_kind::code_turned_off;
}

/// The packages that cannot run on one device, for one reason.
struct shared_lack {
  const missing_code* first = nullptr;
  strings packages;
  strings files;
};

/// A package with a command of its own stays apart, as does one that only a driver holds back.
inline shared_lack lack_shared_with(const vector<program_verdict>& programs,
                                    const program_verdict& judged, const missing_code& missing) {
  shared_lack shared;
  const auto add = [&](const program_verdict& owner, const missing_code& code) {
    if (!shared.first) shared.first = &code;
    add_once(shared.packages,
             code.conda_package.empty() ? owner.predicted->user.name : code.conda_package);
    add_once(shared.files, code.path);
  };
  if (is_hindered(missing.code) || !judged.builds.commands.empty()) {
    add(judged, missing);
    return shared;
  }
  for (const program_verdict& other : programs) {
    for (const missing_code& code : other.without_code) {
      if (code.device == missing.device && other.builds.commands.empty() &&
          needs_other_build(other, code) && !is_hindered(code.code))
        add(other, code);
    }
  }
  return shared;
}

/// The first problem that blames the same file, and has the same packages installed in its place.
/// An old nvJitLink lacks one program's symbol, and cannot link another's device code.
inline advised_problem first_with_same_cure(const vector<program_verdict>& programs,
                                            const advised_problem& advised) {
  const auto packages_for = [](const advised_problem& one) {
    if (one.advice.empty() || one.next_step) return string();
    const fix& first = one.advice.front();
    const bool installs =
        first.action == fix_action::pip_install || first.action == fix_action::pip_upgrade;
    return installs && !first.then ? join(first.arguments, " ") : string();
  };
  const string packages = packages_for(advised);
  if (packages.empty() || advised.what.file.empty()) return advised;
  for (const program_verdict& judged : programs) {
    for (const advised_problem& other : judged.problems) {
      if (other.what.file == advised.what.file && packages_for(other) == packages) return other;
    }
  }
  return advised;
}

CULOAD_END_DETAIL
