// From a query to libraries that serve this module's typed calls. Start reading here.
#pragma once

#include <cuload/detail/load_error/report.hpp>
#include <cuload/detail/resolve/resolve.hpp>
#include <cuload/result.hpp>

#include "accepted_ranges.hpp"
#include "log.hpp"
#include "served_libraries.hpp"

CULOAD_BEGIN_DETAIL

/// The private form of a `result<loaded_set>`.
struct finished_load {
  failure_ptr failed;
  std::shared_ptr<load_summary> summary = {};
  std::vector<loaded_library> libraries = {};
};

/// Chooses the files, within the ranges that this module accepts.
inline resolution search_for(const search_path& paths, query asked, const process_view& process) {
  for (query_item& item : asked.items) item = with_accepted_ranges(item);
  resolution outcome = resolve_query(paths, asked, process);
  trace_search(outcome);
  return outcome;
}

/// All the libraries serve typed calls before the logger hears of any, since it may call them.
inline void serve_and_log(const std::vector<loaded_library>& libraries, const strings& warnings) {
  vector<const library_info*> added;
  for (const loaded_library& library : libraries) {
    if (add_served(library)) added.push_back(&library.info());
  }
  for (const library_info* library : added) log_loaded(*library);
  for (const string& warning : warnings) log_warning(warning);
}

/// Records what `load` has opened. `warnings` are those of the plan.
inline finished_load finish_load(const load_order& plan, const load_outcome& load,
                                 const std::shared_ptr<load_summary>& summary, strings warnings,
                                 search_lister list_search) {
  add_warnings(warnings, load.warnings);
  fill_each(summary->warnings, warnings);
  finished_load finished = {nullptr, summary, record_libraries(load, summary)};
  if (load.error) {
    const std::shared_ptr<failure> failed = to_failure(plan, load, list_search);
    fill_each(failed->warnings, warnings);
    finished.failed = failed;
  } else {
    serve_and_log(finished.libraries, warnings);
  }
  return finished;
}

/// Resolves and loads, on this module's search path.
inline finished_load load_query(const query& asked) {
  const loader_functions& loader = native_loader;
  constexpr int most_plans = 4;
  const std::shared_ptr<const search_path>& paths = current_configuration().paths;
  for (int plans = 1;; ++plans) {
    resolution plan = search_for(*paths, asked, view_of(loader));
    if (plan.error) return {to_failure(plan)};
    const load_outcome load = load_files(plan, loader);
    const std::shared_ptr<load_summary> summary = summary_of(paths, load, loader);
    if (asked.components) asked.components->list_files(plan, summary->files);
    const auto list_search = [&](failure& data, const rejected_file& last) {
      plan.rejected.push_back(last);
      fill_each(data.rejected, plan.rejected);
      fill_each(data.searched, plan.searched);
    };
    finished_load finished = finish_load(plan, load, summary, warnings_of(plan), list_search);
    if (!finished.failed) seal_configuration();
    // Another thread may have loaded a copy since the plan was made. The next plan builds on it.
    const bool lost_race = load.error && load.error->kind == problem_kind::other_copy_loaded;
    if (!lost_race || plans == most_plans) return finished;
  }
}

/// Loads a query of one item, and returns the module's lasting record of its library.
inline result<const loaded_library*> load_item(const query& asked) {
  const finished_load finished = load_query(asked);
  if (finished.failed) return finished.failed;
  const query_item& item = asked.items.front();
  const set_member member = find_member(finished.libraries, with_accepted_ranges(item));
  if (member.error) return member_failure(item.name, *member.error);
  return find_served(*member.library);
}

/// The library that serves a tag: the same at every call.
inline result<const loaded_library*> library_for_calls(const query_item& item) {
  const string tag = identity_of(item);
  if (const loaded_library* chosen = chosen_for(tag)) return chosen;

  const served_choices loaded_before = find_served(with_accepted_ranges(item));
  set_member served = loaded_before.of_own_major;
  if (!served.library) {
    result<const loaded_library*> loaded = load_item({{item}});
    if (loaded) return choose_for(tag, **loaded);
    if (!loaded_before.lenient.library) return loaded;
    served = loaded_before.lenient;
  }
  seal_configuration();
  const loaded_library* chosen = choose_for(tag, *served.library);
  if (served.error) log_warning(describe(*served.error));
  return chosen;
}

CULOAD_END_DETAIL
