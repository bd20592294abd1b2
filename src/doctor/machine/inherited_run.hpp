// A doctor that `cuload run` has started judges each program as it would run there.
#pragma once

#include "doctor/programs/program_list.hpp"
#include "settings.hpp"

CULOAD_BEGIN_DETAIL

/// As cli/audit/module.cpp decides, going by what the program would load without it.
inline bool applies_to(const inherited_redirection& row, const predicted_program& predicted) {
  vector<library_file*> files = predicted.user.files;
  if (predicted.host) files.append(predicted.host->files);
  const auto is_owner = [&](const std::string& owner) {
    return any_of(files,
                  [&](const library_file* file) { return starts_with(file->real_path(), owner); });
  };
  const auto is_missing = [&](const problem& wrong) {
    return is_absence(wrong) && wrong.library == row.soname;
  };
  const auto is_faulty = [&](const found_file& found) {
    return has_item(row.faulty, std::string(found.file->real_path()));
  };
  return (row.owners.empty() || any_of(row.owners, is_owner)) &&
         (row.is_forced || any_of(predicted.outcome.problems, is_missing) ||
          any_of(predicted.outcome.files, is_faulty));
}

/// A file that is supplied may need another, so this goes on until no more apply.
inline void follow_redirections(const std::vector<inherited_redirection>& inherited,
                                program_list& list) {
  for (predicted_program& predicted : list.programs) {
    vector<os::redirection> applied;
    for (std::size_t known = npos; known != applied.size();) {
      known = applied.size();
      for (const inherited_redirection& row : inherited) {
        const auto is_same = [&](const os::redirection& other) {
          return other.soname == row.soname;
        };
        if (none_of(applied, is_same) && applies_to(row, predicted))
          applied.push_back({row.soname, row.path});
      }
      predicted.environment.redirections = applied;
      if (known != applied.size()) predicted.predict(*list.world);
    }
  }
}

CULOAD_END_DETAIL
