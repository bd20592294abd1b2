// Chooses a library to build against, for `cuload stubs` and for CMake. It is the search of a plan,
// except that the file need not load on this machine.
#pragma once

#include <cuload/detail/resolve/any_wheel.hpp>
#include <cuload/detail/resolve/plan_files.hpp>
#include <cuload/detail/resolve/search_record.hpp>

CULOAD_BEGIN_DETAIL

struct build_library {
  library_file* file = nullptr;  // null if there is none
  source from = source::caller;
  int cuda = 0;                // 0 where nothing shows it
  vector<library_file*> plan;  // all of NVIDIA's files that it loads with, itself among them
  vector<rejected_file> rejected;
};

/// `paths`, and then the `stubs` directory of each toolkit on it. A build machine often has no
/// other driver, and no search for the driver looks into a toolkit.
inline search_path with_toolkit_stubs(search_path paths) {
  const process_view no_process;
  search_context search(paths, no_process, {});
  const library_name runtime = catalog::named(catalog::runtime());
  strings stubs;
  for (std::size_t index = 0; const location* where = search.locations.at(index); ++index) {
    for (const string& directory : directories_of(search.directories, *where, runtime)) {
      if (search.directories.list(directory).has("stubs"))
        add_once(stubs, os::join(directory, "stubs"));
    }
  }
  for (const string& directory : stubs) paths.append(directory.c_str());
  return paths;
}

/// A toolkit's stub, and a library that lacks what it needs, have the same exports as any copy.
inline bool serves_a_build(const refused_candidate& refused) {
  const reason why = reason_of(refused.why);
  return why == reason::stub || why == reason::missing_dependency ||
         why == reason::missing_symbol || why == reason::mixed_release;
}

/// For a goal with one library. A copy that would not load is taken only if there is no other.
inline build_library choose_for_build(resolve_context& search, const goal& wanted) {
  const library_name& library = wanted.demands.front().library;
  search.named_files = wanted.files;
  const best_attempt best = solve_with_any_wheel(search, wanted);
  build_library chosen;
  chosen.cuda = cuda_of_plan(best);
  chosen.rejected = rejected_files(search, best);
  chosen.file = find_chosen(best.result.choices, library, best.terms.cuda).file;
  if (chosen.file) chosen.from = best.result.choices.front().copy.from;
  for (const choice& item : best.result.choices) {
    for (const family_member& member : item.group->members) chosen.plan.push_back(member.file);
  }
  for (const refused_candidate& refused : best.result.refused) {
    if (chosen.file || refused.library != library.name || !serves_a_build(refused)) continue;
    // The refusal may have come before these checks.
    library_file& file = *refused.copy.file;
    const version& release = facts_of(search, file).version;
    if (rule_for(wanted, library).allowed.test(release) == answer::no) continue;
    if (chosen.cuda != 0 && !cuda_of(search, file).has_major(chosen.cuda)) continue;
    if (chosen.cuda == 0) chosen.cuda = catalog::single_major(cuda_of(search, file));
    chosen.file = &file;
    chosen.from = refused.copy.from;
    chosen.plan = {&file};
  }
  return chosen;
}

CULOAD_END_DETAIL
