// From the records of a search or a load to the public `failure`.
#pragma once

#include <cuload/detail/failures/text/trace.hpp>
#include <cuload/detail/load/public_records.hpp>

#include "fixes.hpp"
#include "headline.hpp"
#include "search_rows.hpp"
#include "short_failures.hpp"

CULOAD_BEGIN_DETAIL

inline void fill(rejection& out, const rejected_file& file) {
  fill(out.name, file.library);
  fill(out.path, file.path);
  out.version = file.release;
  out.source = file.from;
  out.reason = reason_of(file.why);
  fill(out.detail, describe_beside(file.path, file.why));
  out.near_miss = file.near_miss;
}

/// Why it was not searched; empty if it was.
inline string note_on(const searched_location& where) {
  if (where.error) return describe(where.error);
  return where.why_skipped ? describe(*where.why_skipped) : string();
}

inline void fill(searched_place& out, const searched_location& where) {
  out.source = where.from;
  fill(out.path, where.path);
  fill(out.note, note_on(where));
}

/// Adds a sentence for each warning, unless it is there already.
inline void add_warnings(strings& sentences, span<problem> warnings) {
  for (const problem& warning : warnings) add_once(sentences, describe(warning));
}

inline strings warnings_of(const resolution& search) {
  strings sentences;
  add_warnings(sentences, search.warnings);
  return sentences;
}

/// As `failure::cause`.
inline string cause_name(const resolution& failed) {
  if (is_invalid_request(*failed.error)) return invalid_request_cause;
  const optional<reason> why = reason_of_failure(failed);
  return string(why ? to_string(*why) : not_found_cause);
}

inline void write_absence(page& out, const resolution& failed) {
  const blamed_library& blamed = *failed.blamed;
  strings names;
  if (!blamed.name.base.empty()) names.append(blamed.file_names);
  for (const blamed_library& other : failed.also_absent) names.append(other.file_names);
  write_wrapped(out, "looked for", "", names, ",");
  const string& importer = root_cause(*failed.error).importer;
  if (!importer.empty() && !is_shown_by_a_row(failed)) out.row("needed by", {importer});
}

inline failure_ptr to_failure(const resolution& failed) {
  if (is_invalid_request(*failed.error)) return invalid_request(*failed.error);
  page out;
  out.line({headline(failed)});
  if (failed.blamed && failed.blamed->path.empty()) write_absence(out, failed);
  const bool was_search =
      failed.blamed || failed.lacking || failed.error->kind == problem_kind::search_limit;
  if (was_search) write_search(out, failed);
  if (failed.blamed && !failed.blamed->loaded_by.empty())
    out.row("loaded for", {failed.blamed->loaded_by});
  out.fix(describe(fixes_for(failed)));

  const auto data = make_failure(failure::category::load, cause_name(failed), out.str());
  data->cuda = failed.cuda;
  fill_each(data->rejected, failed.rejected);
  fill_each(data->searched, failed.searched);
  fill_each(data->warnings, warnings_of(failed));
  return data;
}

/// The headline has the cause of a failed mapping, so the loader's own words get a row.
inline void write_mapping_failure(page& out, const problem& wrong) {
  using kind = problem_kind;
  const bool is_explained =
      is_one_of(wrong.kind, {kind::mapping_over_address_limit, kind::mapping_over_data_limit,
                             kind::mapping_without_memory, kind::mapping_on_noexec_mount,
                             kind::mapping_forbidden});
  if (is_explained) out.row("loader", {wrong.found});
  if (wrong.kind != problem_kind::mapping_failed) return;
  if (const std::uint64_t limit = os::address_space_limit()) {
    out.row("limit", {"this process may map only ", limit >> 20U, " MiB (ulimit -v)"});
  }
}

inline void write_left_loaded(page& out, const load_outcome& load) {
  constexpr std::size_t most_shown = 8;
  strings paths;
  for (const loading_file& file : load.files) {
    if (file.handle && file.planned->id) paths.push_back(file.info.path);
  }
  out.rows("stays loaded", paths, most_shown, "files");
  if (paths.empty()) out.row("loaded", {"nothing"});
}

/// Gives a failure the places that a plan's search saw, and its refusals with one more at the end.
using search_lister = function_ref<void(failure& data, const rejected_file& last)>;

/// For a plan that could not be loaded.
inline std::shared_ptr<failure> to_failure(const load_order& plan, const load_outcome& load,
                                           search_lister list_search) {
  const problem& wrong = *load.error;
  const found_library& culprit = load.files[load.culprit].info;
  page out;
  const string cuda = plan.cuda == 0 ? "" : cat({" for CUDA ", plan.cuda});
  out.line({"cannot load ", title(culprit.name), cuda, ": ", describe(wrong)});
  write_mapping_failure(out, wrong);
  write_left_loaded(out, load);
  out.fix(describe(fixes_for(load)));

  auto data = make_failure(failure::category::load, to_string(reason_of(wrong)), out.str());
  data->cuda = plan.cuda;
  list_search(*data, {culprit.name, culprit.path, culprit.version, culprit.source, wrong});
  return data;
}

/// What CULOAD_DEBUG prints of a search.
inline void trace_search(const resolution& search) {
  if (!is_tracing()) return;
  for (const searched_location& where : search.searched) {
    const string note = note_on(where);
    trace({"searched ", to_string(where.from), " ", where.path,
           note.empty() ? "" : cat({" (", note, ")"})});
  }
  for (const rejected_file& file : search.rejected) {
    trace({"refused ", file.path, ": ", to_string(reason_of(file.why)), ": ",
           describe_beside(file.path, file.why)});
  }
  for (const planned_file& file : search.files)
    trace({"chose ", file.info.path, " ", file.info.version});
  for (const found_component& file : search.components)
    trace({"chose ", file.path, " ", file.version});
  for (const string& warning : warnings_of(search)) trace({"warning: ", warning});
}

CULOAD_END_DETAIL
