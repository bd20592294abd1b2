// Whether a framework's own files are those that its wheel installed. Its builds for the CPU and
// for each CUDA are separate wheels with the same paths, and installers let one overwrite another.
#pragma once

#include "frameworks.hpp"

CULOAD_BEGIN_DETAIL

/// The longest start that the space-separated `patterns` share, up to any wildcard.
inline string_view common_start(string_view patterns) {
  string_view common = text_before(text_before(patterns, ' '), '*');
  for (const string_view pattern : split(patterns, " ")) {
    while (!starts_with(pattern, common)) common.remove_suffix(1);
  }
  return common;
}

/// The rows of a RECORD that match any of `patterns`, in the order of those.
inline vector<recorded_file> recorded_matches(directory_cache& directories,
                                              const distribution& wheel, string_view patterns) {
  // A framework's RECORD has megabytes, so it is searched once for all of them.
  const vector<recorded_file> rows =
      recorded_files(record_of(directories, wheel), common_start(patterns));
  vector<recorded_file> matches;
  for (const string_view pattern : split(patterns, " ")) {
    for (const recorded_file& row : rows) {
      if (catalog::match_name(pattern, row.path)) matches.push_back(row);
    }
  }
  return matches;
}

/// The files that the framework cannot start without. Empty if the wheel is a build for the CPU.
inline vector<recorded_file> essential_files(directory_cache& directories,
                                             const catalog::framework_row& row,
                                             const distribution& wheel) {
  if (recorded_matches(directories, wheel, row.binary).empty()) return {};
  string patterns(row.binary);
  for (const catalog::step_row& step : row.steps) {
    const bool is_at_start = step.when == catalog::step_time::start;
    if (step.does == catalog::step_kind::load && is_at_start) patterns += cat({" ", step.files});
  }
  return recorded_matches(directories, wheel, patterns);
}

struct overwritten_file {
  library_file* file;
  distribution by;
};

/// A file that has the size which another wheel's RECORD gives, and not that of its own.
inline optional<overwritten_file> find_overwritten_file(snapshot& system,
                                                        const catalog::framework_row& row,
                                                        const distribution& wheel) {
  for (const recorded_file& own : essential_files(system.directories, row, wheel)) {
    library_file& file = system.files.open(python_join(wheel.site(), own.path));
    if (file.error || own.size == 0 || own.size == file.contents->id.size) continue;
    for (const distribution& other : distributions(system.directories, wheel.site(), "")) {
      for (const recorded_file& same : recorded_matches(system.directories, other, own.path)) {
        if (same.size == file.contents->id.size) return overwritten_file{&file, other};
      }
    }
  }
  return std::nullopt;
}

/// Of two builds with CUDA, the one that was installed last.
inline distribution wheel_in_place(snapshot& system, const catalog::framework_row& row,
                                   const distribution& wheel) {
  const optional<overwritten_file> overwritten = find_overwritten_file(system, row, wheel);
  const bool is_replaced = overwritten && framework_of(overwritten->by.name) == &row &&
                           !essential_files(system.directories, row, overwritten->by).empty();
  return is_replaced ? overwritten->by : wheel;
}

/// Removing one of two such wheels removes the other's files too.
inline maybe_problem check_own_files(snapshot& system, const catalog::framework_row& row,
                                     const distribution& wheel) {
  for (const recorded_file& own : essential_files(system.directories, row, wheel)) {
    const library_file& file = system.files.open(python_join(wheel.site(), own.path));
    if (file.is_missing()) return problem_with(file, problem_kind::missing_from_wheel);
  }
  const optional<overwritten_file> overwritten = find_overwritten_file(system, row, wheel);
  if (!overwritten) return {};
  return problem_with(*overwritten->file, problem_kind::overwritten_by_wheel)
      .saying("{subject}is the file of {found}, which has overwritten that of {expected}")
      .with_found(canonical_name(overwritten->by.name))
      .with_expected(canonical_name(wheel.name));
}

CULOAD_END_DETAIL
