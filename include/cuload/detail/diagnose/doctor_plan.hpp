// The doctor's first half: what is installed, and what a load would take. It loads nothing.
#pragma once

#include <cuload/detail/load/state.hpp>
#include <cuload/request.hpp>
#include <cuload/system_loader.hpp>

#include <cuload/detail/resolve/resolve.hpp>
#include "installs.hpp"

CULOAD_BEGIN_DETAIL

struct doctor_plan {
  install_survey surveyed;
  resolution chosen;
  /// For a request that names nothing: each library that `chosen` leaves out, resolved alone.
  std::vector<resolution> left_out;
  bool nothing_to_plan = false;  ///< The request names nothing, and nothing is installed.
};

inline bool names_nothing(const request& asked) {
  const request_data& data = access::data(asked);
  return data.items.empty() && !data.has_binary;
}

/// The main libraries are those whose version can be read.
inline strings main_libraries_in(const install_survey& surveyed) {
  strings names;
  for (const doctor_report::install& install : surveyed.installs) {
    for (const library_info& library : install.libraries) {
      const catalog::entry* listed = catalog::find(library.name);
      if (listed && listed->has_version) add_once(names, library.name);
    }
  }
  return names;
}

inline bool includes_library(const resolution& resolved, string_view name) {
  for (const auto& file : resolved.files) {
    if (file.info.name == name) return true;
  }
  return false;
}

inline bool has_broken_file_of(const install_survey& surveyed, string_view name) {
  for (const broken_file& broken : surveyed.broken) {
    if (broken.rejected.library == name) return true;
  }
  return false;
}

/// A library that is installed only for another CUDA has nothing wrong with it.
inline bool failure_is_a_defect(const resolution& resolved) {
  if (!resolved.error) return false;
  const std::optional<reason> why = reason_of_failure(resolved);
  return why && *why != reason::wrong_cuda;
}

inline resolution resolve_in_this_process(const search_path& paths, const request& asked) {
  return resolve_request(paths, access::data(asked), view_of(functions_of<system_loader>()));
}

/// Finds out why the plan left each of these out, unless a broken file already says so.
inline void explain_left_out(const search_path& paths, const request_data& asked,
                             const strings& wanted, doctor_plan& planned) {
  for (const std::string& name : wanted) {
    if (includes_library(planned.chosen, name)) continue;
    if (has_broken_file_of(planned.surveyed, name)) continue;
    request alone;
    alone.need(name);
    if (asked.fresh_process) alone.fresh_process(asked.program);
    if (planned.chosen.cuda != 0) alone.cuda(planned.chosen.cuda);
    planned.left_out.push_back(resolve_in_this_process(paths, alone));
  }
}

/// Plans the request. Where it names nothing, plans each main library that is installed.
inline doctor_plan plan_for_doctor(const search_path& paths, request asked) {
  doctor_plan planned;
  planned.surveyed = survey_installs(paths);
  const bool plans_all = names_nothing(asked);
  strings wanted;
  if (plans_all) wanted = main_libraries_in(planned.surveyed);
  for (const std::string& name : wanted) asked.want(name);
  planned.chosen = resolve_in_this_process(paths, asked);
  if (planned.chosen.error) return planned;
  explain_left_out(paths, access::data(asked), wanted, planned);
  planned.nothing_to_plan = plans_all && planned.surveyed.installs.empty();
  return planned;
}

CULOAD_END_DETAIL
