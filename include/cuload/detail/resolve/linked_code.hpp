// The rules that no symbol shows. nvJitLink links the device code that NVRTC compiles and that
// cuFFT contains, and cannot read code that is newer than itself. catalog::linked_code has the
// rows.
#pragma once

#include "solution.hpp"

CULOAD_BEGIN_DETAIL

/// Whether `found` is the older, as far as both are known.
inline bool is_known_to_be_older(const version& found, const version& other) {
  constexpr std::size_t compared_parts = 3;
  for (std::size_t part = 0; part < compared_parts; ++part) {
    if (found[part] < 0 || other[part] < 0) return false;
    if (found[part] != other[part]) return found[part] < other[part];
  }
  return false;
}

struct file_with_version {
  const library_file& file;
  version release;
};

/// The problem, if `linker` is too old for the code of `producer`. An unknown version passes.
inline maybe_problem check_linked_code(const catalog::linked_code_row& row,
                                       const file_with_version& producer,
                                       const file_with_version& linker) {
  if (!producer.release.known() || producer.release < row.since) return {};
  const version least =
      row.at_least.known() ? row.at_least : version{producer.release[0], producer.release[1]};
  if (!is_known_to_be_older(linker.release, least)) return {};
  return problem_with(linker.file, problem_kind::too_old_to_link)
      .with_found(linker.release)
      .with_other_file(producer.file.path)
      .with_expected(least);
}

inline file_with_version with_version(candidate_source& installed, library_file& file) {
  return {file, installed.version_of(file)};
}

/// Whether the row applies to a linker that is chosen for this demand. One that is only another
/// library's DT_NEEDED entry is never given a compiler's output.
inline bool applies_to_linker(const catalog::linked_code_row& row, const demand& for_linker) {
  const bool is_only_a_dependency = for_linker.importer && for_linker.raised_at != request_level;
  return row.at_least.known() || !is_only_a_dependency;
}

/// The choice of the library with this catalog name. It has no file if there is none.
inline chosen_file find_chosen_head(const vector<choice>& choices, string_view library) {
  for (std::size_t level = 0; level < choices.size(); ++level) {
    library_file& head = choices[level].group->head();
    if (head.name.name == library) return {&head, static_cast<int>(level)};
  }
  return {};
}

/// A rule that a candidate breaks.
struct linking_clash {
  problem why;
  int other_level;  // of the choice that it clashes with; request_level for a loaded library
};

/// A producer that is loaded counts too: a program often loads its compiler, and then its linker.
inline optional<linking_clash> clash_of_linker(candidate_source& installed,
                                               const vector<choice>& choices,
                                               const catalog::linked_code_row& row,
                                               library_file& linker) {
  chosen_file producer = find_chosen_head(choices, row.producer);
  if (!producer.file) producer.file = installed.loaded_copy(row.producer);
  if (!producer.file) return std::nullopt;
  maybe_problem wrong = check_linked_code(row, with_version(installed, *producer.file),
                                          with_version(installed, linker));
  if (!wrong) return std::nullopt;
  return linking_clash{*wrong, producer.level};
}

inline optional<linking_clash> clash_of_producer(candidate_source& installed,
                                                 const vector<choice>& choices,
                                                 const catalog::linked_code_row& row,
                                                 library_file& producer) {
  const chosen_file linker = find_chosen_head(choices, row.linker);
  if (!linker.file) return std::nullopt;
  if (!applies_to_linker(row, choices[static_cast<std::size_t>(linker.level)].asked)) {
    return std::nullopt;
  }
  maybe_problem wrong = check_linked_code(row, with_version(installed, producer),
                                          with_version(installed, *linker.file));
  if (!wrong) return std::nullopt;
  return linking_clash{*wrong, linker.level};
}

/// The first rule that `file` would break if it were chosen for `asked`, after `choices`.
inline optional<linking_clash> find_linking_clash(candidate_source& installed,
                                                  const vector<choice>& choices,
                                                  const demand& asked, library_file& file) {
  for (const auto& row : catalog::linked_code) {
    optional<linking_clash> clash;
    if (file.name.name == row.producer) {
      clash = clash_of_producer(installed, choices, row, file);
    } else if (file.name.name == row.linker && applies_to_linker(row, asked)) {
      clash = clash_of_linker(installed, choices, row, file);
    }
    if (clash) return clash;
  }
  return std::nullopt;
}

CULOAD_END_DETAIL
