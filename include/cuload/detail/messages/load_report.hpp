// From the records of a search or a load to the public `plan` and `failure`.
#pragma once

#include <cuload/detail/diagnose/load_fixes.hpp>
#include <cuload/plan.hpp>

#include "failures.hpp"
#include "load_headline.hpp"
#include "load_search.hpp"
#include "trace.hpp"

CULOAD_BEGIN_DETAIL

inline rejection to_rejection(const rejected_file& file) {
  return {file.library,  file.path,           file.release,
          file.from,     reason_of(file.why), describe_beside(file.path, file.why),
          file.near_miss};
}

inline std::vector<rejection> to_rejections(const resolution& search) {
  std::vector<rejection> rejections;
  rejections.reserve(search.rejected.size());
  for (const rejected_file& file : search.rejected) rejections.push_back(to_rejection(file));
  return rejections;
}

inline std::vector<searched_place> to_searched(std::vector<searched_location> locations) {
  std::vector<searched_place> searched;
  searched.reserve(locations.size());
  for (searched_location& where : locations) {
    std::string note;
    if (where.why_skipped) note = describe(*where.why_skipped);
    if (where.error) note = describe(where.error);
    searched.push_back({where.from, std::move(where.path), std::move(note)});
  }
  return searched;
}

/// One sentence for each distinct warning of the search, and then of the load.
inline strings to_warnings(const resolution& search, const std::vector<problem>& of_load = {}) {
  std::vector<const problem*> distinct;
  strings sentences;
  for (const std::vector<problem>* warnings : {&search.warnings, &of_load}) {
    for (const problem& warning : *warnings) {
      const auto is_same = [&](const problem* other) { return is_same_problem(*other, warning); };
      if (std::any_of(distinct.begin(), distinct.end(), is_same)) continue;
      distinct.push_back(&warning);
      sentences.push_back(describe(warning));
    }
  }
  return sentences;
}

/// A public plan, with the records that loading it takes.
struct plan_data : plan_summary {
  resolution records;
};

inline plan to_plan(resolution found) {
  const auto data = std::make_shared<plan_data>();
  data->cuda = found.cuda;
  for (const planned_file& file : found.files) data->libraries.push_back(file.info);
  data->files = found.components;
  data->rejected = to_rejections(found);
  data->searched = to_searched(std::exchange(found.searched, {}));  // it may be long
  data->warnings = to_warnings(found);
  data->records = std::move(found);
  return access::make<plan>(data);
}

inline const resolution& records_of(const plan& planned) {
  return static_cast<const plan_data&>(*access::data(planned)).records;
}

/// As `failure::cause`.
inline std::string cause_name(const resolution& failed) {
  if (is_invalid_request(*failed.error)) return std::string(invalid_request_cause);
  const std::optional<reason> why = reason_of_failure(failed);
  return std::string(why ? to_string(*why) : not_found_cause);
}

inline void write_absence(page& out, const resolution& failed) {
  const blamed_library& blamed = *failed.blamed;
  if (!blamed.name.base.empty()) out.row("looked for", {join(blamed.file_names, ", ")});
  const std::string& importer = root_cause(*failed.error).importer;
  if (!importer.empty() && !is_shown_by_a_row(failed)) out.row("needed by", {importer});
}

CULOAD_COLD inline failure_ptr to_failure(const resolution& failed) {
  if (is_invalid_request(*failed.error)) return invalid_request(*failed.error);
  page out;
  out.line({headline(failed)});
  if (failed.blamed && failed.blamed->path.empty()) write_absence(out, failed);
  const bool was_search =
      failed.blamed || failed.lacking || failed.error->kind == problem_kind::search_limit;
  if (was_search) write_search(out, failed);
  out.fix(describe(fixes_for(failed)));

  const auto data = make_failure(failure::category::load, cause_name(failed), out.str());
  data->cuda = failed.cuda;
  data->rejected = to_rejections(failed);
  data->searched = to_searched(failed.searched);
  data->warnings = to_warnings(failed);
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
  if (const std::optional<std::uint64_t> limit = os::read_host_memory().address_space_limit) {
    out.row("limit", {"this process may map only ", *limit >> 20U, " MiB (ulimit -v)"});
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

/// For a plan that could not be loaded. `warnings` are those of the plan and of the load.
CULOAD_COLD inline failure_ptr to_failure(const plan& planned, const load_outcome& load,
                                          const strings& warnings) {
  const problem& wrong = *load.error;
  const library_info& culprit = load.files[load.culprit].info;
  page out;
  const std::string cuda = planned.cuda() == 0 ? "" : cat({" for CUDA ", planned.cuda()});
  out.line({"cannot load ", title(culprit.name), cuda, ": ", describe(wrong)});
  write_mapping_failure(out, wrong);
  write_left_loaded(out, load);
  out.fix(describe(fixes_for(load)));

  const auto data = make_failure(failure::category::load, to_string(reason_of(wrong)), out.str());
  data->cuda = planned.cuda();
  data->rejected = planned.rejected();
  data->rejected.push_back(
      to_rejection({culprit.name, culprit.path, culprit.version, culprit.source, wrong}));
  data->searched = planned.searched();
  data->warnings = warnings;
  return data;
}

/// What CULOAD_DEBUG prints of a search.
inline void trace_search(const resolution& search) {
  if (!is_tracing()) return;
  for (const searched_place& where : to_searched(search.searched)) {
    const std::string note = where.note.empty() ? "" : cat({" (", where.note, ")"});
    trace({"searched ", to_string(where.source), " ", where.path, note});
  }
  for (const rejection& file : to_rejections(search)) {
    trace({"refused ", file.path, ": ", to_string(file.reason), ": ", file.detail});
  }
  for (const planned_file& file : search.files)
    trace({"chose ", file.info.path, " ", file.info.version});
  for (const file_info& file : search.components) trace({"chose ", file.path, " ", file.version});
  for (const std::string& warning : to_warnings(search)) trace({"warning: ", warning});
}

CULOAD_END_DETAIL
