// The part of a load_error that shows the search: each source, with the files that it refused and
// the locations that had none.
#pragma once

#include <cuload/detail/failures/text/page.hpp>
#include <cuload/detail/failures/text/problem_text.hpp>
#include <cuload/detail/resolve/resolution.hpp>

CULOAD_BEGIN_DETAIL

inline bool is_own_problem(const rejected_file& file) { return subject_of(file.why) == file.path; }

/// Whether the row of some rejected file gives the whole of the failure's problem.
inline bool is_shown_by_a_row(const resolution& failed) {
  return any_of(failed.rejected, [&](const rejected_file& file) {
    return is_own_problem(file) && is_same_problem(file.why, *failed.error);
  });
}

inline void write_rejected_file(page& out, const rejected_file& file) {
  constexpr std::size_t longest_on_one_line = 32;
  const char* label = to_string(file.from);
  const bool gives_version = is_own_problem(file) && file.why.found == file.release.str();
  string heading = file.path;
  if (file.release.known() && !gives_version) heading += cat({"  ", file.release});

  const string sentence = breakable_sentence({file.why, !is_own_problem(file)});
  const vector<string_view> clauses = split(sentence, "\n");
  if (clauses.size() == 1 && sentence.size() <= longest_on_one_line) {
    out.row(label, {heading, "  ", sentence});
    return;
  }
  out.row(label, {heading});
  for (const string_view clause : clauses) out.row(label, {"  ", clause});
}

/// The files that one source gave, with the near misses last.
inline vector<const rejected_file*> rejected_from(const resolution& failed, source from) {
  vector<const rejected_file*> files;
  for (const bool near_miss : {false, true}) {
    for (const rejected_file& file : failed.rejected) {
      if (file.from == from && file.near_miss == near_miss) files.push_back(&file);
    }
  }
  return files;
}

inline void write_rejected_files(page& out, const resolution& failed,
                                 const vector<const rejected_file*>& files) {
  constexpr std::size_t most_shown = 5;
  const bool importer_shows_it = is_shown_by_a_row(failed);
  std::size_t count = 0;
  for (const rejected_file* file : files) {
    const bool is_repeat =
        importer_shows_it && !is_own_problem(*file) && is_same_problem(file->why, *failed.error);
    if (!is_repeat && ++count <= most_shown) write_rejected_file(out, *file);
  }
  if (count > most_shown) {
    out.row(to_string(files[0]->from), {"... and ", count - most_shown, " more files refused"});
  }
}

/// Whether one of the first of `files` is below `directory`. A long list is folded anyway.
inline bool has_file_below(const vector<const rejected_file*>& files, string_view directory) {
  constexpr std::size_t compared = 64;
  for (std::size_t i = 0; i < files.size() && i < compared; ++i) {
    const string_view path = files[i]->path;
    if (path.size() > directory.size() && starts_with(path, directory) &&
        os::is_separator(path[directory.size()]))
      return true;
  }
  return false;
}

/// The locations that had nothing to offer, which share a row or two.
struct empty_locations {
  strings searched;
  strings skipped;
};

/// Gives a row to each location of one source that could not be read, and folds the others that
/// gave none of `files` into `empty`.
inline void write_locations(page& out, const resolution& failed, source from,
                            const vector<const rejected_file*>& files, empty_locations& empty) {
  constexpr std::size_t most_shown = 3;
  // The system has many directories, and few of them on any one machine.
  const bool is_system = from == source::system;
  strings searched;
  strings unreadable;
  for (const searched_location& where : failed.searched) {
    if (where.from != from) continue;
    if (where.why_skipped) {
      empty.skipped.push_back(cat({to_string(from), " (", describe(*where.why_skipped), ")"}));
    } else if (where.error) {
      if (is_system && where.error.kind == os::error::missing) continue;
      unreadable.push_back(cat({where.path, "  ", describe(where.error)}));
    } else if (files.empty() || (!is_system && !has_file_below(files, where.path))) {
      searched.push_back(where.path);
    }
  }
  out.rows(to_string(from), unreadable, most_shown, "that could not be searched");
  if (searched.empty()) return;
  const string more = searched.size() == 1 ? "" : cat({" and ", searched.size() - 1, " more"});
  empty.searched.push_back(cat({to_string(from), " (", searched.front(), more, ")"}));
}

inline void add_source(vector<source>& order, source from) {
  if (!has_item(order, from)) order.push_back(from);
}

inline void write_search(page& out, const resolution& failed) {
  vector<source> order = {source::process, source::override};
  for (const searched_location& where : failed.searched) add_source(order, where.from);
  // A file that the request names has no search location, and nor has one that PATH led to.
  for (const rejected_file& file : failed.rejected) add_source(order, file.from);
  empty_locations empty;
  for (const source from : order) {
    const vector<const rejected_file*> files = rejected_from(failed, from);
    write_rejected_files(out, failed, files);
    write_locations(out, failed, from, files, empty);
  }
  const bool names_the_file = failed.blamed ? failed.blamed->is_requested_file
                                            : failed.lacking && failed.lacking->is_requested_file;
  if (names_the_file) return;  // the locations were searched only for other libraries
  write_wrapped(out, "nothing in", "", empty.searched, ",");
  write_wrapped(out, "skipped", "", empty.skipped, ",");
  if (failed.searched.empty() && failed.rejected.empty()) {
    out.row("searched", {"nowhere: the search path is empty"});
  }
}

CULOAD_END_DETAIL
