// Every install on a search path, read and never loaded.
#pragma once

#include <cuload/detail/load_error/fixes.hpp>
#include <cuload/detail/module/state.hpp>
#include <cuload/detail/resolve/resolve_context.hpp>
#include <cuload/detail/resolve/search_gaps.hpp>
#include <cuload/doctor_report.hpp>

#include "advice/commands.hpp"
#include "advice/read_packaging.hpp"

CULOAD_BEGIN_DETAIL

struct broken_file {
  rejected_file rejected;
  fix advice;
};

struct install_survey {
  std::vector<doctor_report::install> installs;
  vector<broken_file> broken;
  vector<problem> overwritten;  // `file` was written by each of the wheels in `names`
  maybe_problem cut_short;      // why some locations were not surveyed
};

/// `copy` is the file at fault.
inline broken_file broken_copy(search_context& system, const catalog::entry& library,
                               const candidate& copy, const problem& wrong) {
  blamed_library blamed;
  blamed.name = catalog::named(library);
  blamed.releases = catalog::cuda_of(copy.file->name);
  blamed.path = copy.file->path;
  blamed.from = copy.from;
  blamed.origin = facts_of(system, *copy.file).origin;
  blamed.packages = read_advice(system, blamed, copy.file, "");
  return {{blamed.name.name, blamed.path, {}, copy.from, wrong}, fixes_for(wrong, blamed).front()};
}

/// Why a file is no copy of `library`, of whatever release.
inline maybe_problem check_installed_file(snapshot& system, library_file& file,
                                          const catalog::entry& library) {
  if (maybe_problem error = check_member_file(system, file, file.name)) return error;
  if (file.name.entry == &library) return {};
  return problem_with(file, problem_kind::misnamed).with_found(file.name.soname);
}

/// The install at `path` that a library of that CUDA, which may be 0, belongs to.
inline doctor_report::install& install_at(std::vector<doctor_report::install>& installs,
                                          source from, const string& path, int cuda) {
  // Locations are surveyed in turn, so looking only at the last few keeps this linear.
  constexpr std::size_t compared = 16;
  for (std::size_t age = 0; age < compared && age < installs.size(); ++age) {
    doctor_report::install& known = installs[installs.size() - 1 - age];
    const bool has_other_cuda = known.cuda != 0 && cuda != 0 && known.cuda != cuda;
    if (known.path != path || has_other_cuda) continue;
    known.cuda = (std::max)(known.cuda, cuda);
    return known;
  }
  return installs.emplace_back(doctor_report::install{from, path, cuda, {}});
}

inline void survey_copy(resolve_context& search, const catalog::entry& library,
                        const candidate& copy, install_survey& survey) {
  library_file& file = *copy.file;
  if (const maybe_problem error = check_installed_file(search, file, library)) {
    survey.broken.push_back(broken_copy(search, library, copy, *error));
    return;
  }
  if (library.is_driver) return;
  const family& group = search.family_of(copy);
  if (!group.problems.empty()) {
    const problem& first = group.problems.front();
    survey.broken.push_back(
        broken_copy(search, library, copy.with_file(&search.culprit_of(group, first)), first));
  }
  const release_facts& facts = facts_of(search, file);
  if (!facts.origin.rivals.empty()) {
    survey.overwritten.push_back(
        problem_with(file, problem_kind::wrong_cuda).with_names(wheels_that_collide(facts.origin)));
  }
  const location& where = *copy.found_in;
  const bool is_elsewhere = where.shape == layout::ld_cache || where.is_indirect();
  const string path = is_elsewhere ? file.directory() : where.path;
  install_at(survey.installs, copy.from, path, catalog::single_major(group.cuda))
      .libraries.push_back({file.name.name, file.path, file.name.soname, facts.version, copy.from});
}

/// A file counts once, by however many paths it is reached. A misleading name counts by itself.
inline bool is_first_sight(memo<bool>& seen, const library_file& file) {
  if (!file.contents) return seen.get(file.path).added;
  const bool is_new = seen.get(cat({reinterpret_cast<std::uintptr_t>(file.contents)})).added;
  return is_new || has_misleading_name(file);
}

inline void survey_library(resolve_context& search, const location& where,
                           const catalog::entry& library, memo<bool>& seen,
                           install_survey& survey) {
  const library_name name = catalog::named(library);
  for (const candidate& copy : candidates_in(search, where, name)) {
    if (is_first_sight(seen, *copy.file)) survey_copy(search, library, copy, survey);
  }
  for (const candidate& lost : lost_files_in(search, where, name)) {
    survey.broken.push_back(broken_copy(
        search, library, lost, problem_with(*lost.file, problem_kind::missing_from_wheel)));
  }
}

inline install_survey survey_installs(const search_path& paths) {
  const process_view process = view_of(native_loader);
  resolve_context search(paths, process, "");
  install_survey survey;
  memo<bool> seen;
  for (search_locations* locations : {&search.driver_locations, &search.locations}) {
    for (std::size_t index = 0; const location* where = locations->at(index); ++index) {
      for (const catalog::entry& library : catalog::libraries) {
        if (library.family.empty() && &search.locations_for(library) == locations) {
          survey_library(search, *where, library, seen, survey);
        }
      }
    }
  }
  survey.cut_short = check_location_count(search);
  return survey;
}

CULOAD_END_DETAIL
