// What the installs on a search path have against each other. None of it stops a load.
#pragma once

#include <map>

#include "installs.hpp"

CULOAD_BEGIN_DETAIL

inline constexpr std::size_t most_copies_listed = 4;

inline strings cuda_majors_of(const std::vector<doctor_report::install>& installs) {
  strings majors;
  for (const doctor_report::install& install : installs) {
    if (install.cuda != 0) add_once(majors, cat({install.cuda}));
  }
  return majors;
}

/// For each SONAME, its copies that differ in version or source: "12.9.2 (conda)".
inline std::map<string, strings> copies_by_soname(
    const std::vector<doctor_report::install>& installs) {
  std::map<string, strings> by_soname;
  for (const doctor_report::install& install : installs) {
    for (const library_info& library : install.libraries) {
      strings& copies = by_soname[library.soname];
      if (copies.size() == most_copies_listed) continue;
      add_once(copies, cat({library.version, " (", to_string(library.source), ")"}));
    }
  }
  return by_soname;
}

inline vector<problem> find_conflicts(const install_survey& surveyed) {
  using kind = problem_kind;
  vector<problem> conflicts;
  for (const problem& overwritten : surveyed.overwritten) {
    conflicts.push_back(problem(kind::written_by_several_wheels)
                            .saying("{names:and} both wrote {file}")
                            .with_file(overwritten.file)
                            .with_names(overwritten.names));
  }
  return conflicts;
}

/// Copies that lie side by side, which needs no action.
inline vector<problem> find_other_copies(const install_survey& surveyed) {
  using kind = problem_kind;
  vector<problem> notes;
  const strings majors = cuda_majors_of(surveyed.installs);
  if (majors.size() > 1) {
    notes.push_back(problem(kind::several_majors_installed)
                        .saying("several CUDA majors are on the search path: {names}")
                        .with_names(majors));
  }
  for (const auto& [soname, copies] : copies_by_soname(surveyed.installs)) {
    if (copies.size() < 2) continue;
    notes.push_back(problem(kind::several_copies_installed)
                        .saying("{library} has several copies: {names}")
                        .with_library(soname)
                        .with_names(copies));
  }
  return notes;
}

CULOAD_END_DETAIL
