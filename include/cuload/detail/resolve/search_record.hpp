// Records what a search saw on its way: the locations, and the files that it passed over.
#pragma once

#include "cuda_choice.hpp"
#include "resolution.hpp"

CULOAD_BEGIN_DETAIL

/// Python has such entries in sys.path: python312.zip, and the placeholder of an editable install.
inline bool is_for_python_importer(string_view path) {
  return ends_with(path, ".zip") || ends_with(path, ".__path_hook__");
}

inline vector<searched_location> searched_locations(const search_context& search) {
  vector<searched_location> searched;
  const auto add = [&](const location& where) {
    const bool is_for_other_libraries = !where.only_for.empty() && !where.cached_entries;
    if (where.is_indirect() || is_for_other_libraries) return;
    const os::error error = search.directories.error_of(where.path);
    if (error && is_for_python_importer(where.path)) return;
    searched.push_back({where.from, where.path, where.why_skipped, error});
  };
  const location_list& general = search.locations.reached();
  for (const location* where : general.all()) add(*where);
  // The search for the driver usually goes further.
  for (const location* where : search.driver_locations.reached().all()) {
    if (where->step >= general.step) add(*where);
  }
  return searched;
}

/// Each file once, and none that is in the plan. Near misses are of interest only on failure.
inline vector<rejected_file> rejected_files(snapshot& system, const best_attempt& best) {
  memo<bool> is_listed;
  for (const choice& chosen : best.result.choices) {
    for (const family_member& member : chosen.group->members) is_listed.get(member.file->path);
  }
  vector<rejected_file> rejected;
  for (const vector<refused_candidate>* list : {&best.refused_before, &best.result.refused}) {
    for (const refused_candidate& refused : *list) {
      library_file& file = *refused.copy.file;
      if (refused.is_near_miss && !best.result.unmet) continue;
      if (!is_listed.get(file.path).added) continue;
      const version release = file.error ? version{} : facts_of(system, file).version;
      rejected.push_back({refused.library, file.path, release, refused.copy.from, refused.why,
                          refused.is_near_miss});
    }
  }
  for (const rejected_file& refused : best.result.components.refused) {
    if (is_listed.get(refused.path).added) rejected.push_back(refused);
  }
  return rejected;
}

/// The files of `library` that a wheel ahead of `end` lists, and that are gone. With a null `end`,
/// those of all the locations reached.
inline vector<candidate> lost_files_before(search_context& search, const location* end,
                                           const library_name& library, cuda_range cuda) {
  vector<candidate> lost;
  for (const location* where : search.locations.reached().all()) {
    if (where == end) break;
    for (const candidate& copy : lost_files_in(search, *where, library)) {
      if (answers_to(copy.file->name, library, cuda)) lost.push_back(copy);
    }
  }
  return lost;
}

inline rejected_file rejection_of_lost(const candidate& lost, const library_name& library) {
  return {library.name,
          lost.file->path,
          {},
          lost.from,
          problem_with(*lost.file, problem_kind::missing_from_wheel)};
}

CULOAD_END_DETAIL
