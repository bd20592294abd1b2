// Runs the solver for one CUDA major after another, and keeps the best outcome.
#pragma once

#include <cuload/detail/catalog/releases.hpp>
#include <cuload/detail/catalog/renamed.hpp>

#include "installed_source.hpp"
#include "major_scan.hpp"
#include "solver.hpp"

CULOAD_BEGIN_DETAIL

/// A CUDA major that the process has loaded, and one of its files.
struct loaded_major {
  int cuda;
  string path;
};

/// In load order, each major once.
inline vector<loaded_major> loaded_majors(snapshot& system) {
  vector<loaded_major> majors;
  for (const process_module& module : system.process.mapped) {
    const library_name library = system.files.identify(module.soname);
    if (!library.listed() || library.entry->is_driver) continue;
    int cuda = catalog::single_major(catalog::cuda_of(library));
    if (cuda == 0) cuda = catalog::single_major(cuda_of(system, system.file_of(module)));
    const bool is_listed =
        any_of(majors, [&](const loaded_major& other) { return other.cuda == cuda; });
    if (cuda != 0 && !is_listed) majors.push_back({cuda, module.path});
  }
  if (!majors.empty()) return majors;
  // A renamed copy is private to its wheel, so it counts only where nothing else does.
  for (const process_module& module : system.process.mapped) {
    const int cuda = catalog::single_major(catalog::cuda_of_renamed(module.soname));
    if (cuda != 0) return {{cuda, module.path}};
  }
  return {};
}

/// The major that the request, the framework's hints or the process gives; 0 if none does.
inline int given_major(const goal& wanted, const vector<loaded_major>& loaded) {
  const cuda_range& cuda = wanted.cuda;
  if (cuda.first_major() == cuda.last_major()) return cuda.first_major();
  if (wanted.hinted_cuda != 0 && cuda.has_major(wanted.hinted_cuda)) return wanted.hinted_cuda;
  for (const loaded_major& in_process : loaded) {
    if (cuda.has_major(in_process.cuda)) return in_process.cuda;
  }
  return 0;
}

/// The attempt that succeeded, or else the failure that is most worth reporting.
struct best_attempt {
  bool is_set = false;
  attempt terms;
  solution result;
  vector<refused_candidate> refused_before;  // by the attempt for another major
  bool major_was_given = false;
  bool had_other_majors = false;  // the install could have served another major as well
  vector<loaded_major> in_process;
};

/// Whether the request's constraints leave any release of that CUDA.
inline bool has_releases_for(const goal& wanted, int cuda) {
  return all_of(wanted.rules, [&](const demand& stated) {
    return catalog::has_release(*stated.library.entry, stated.rule.allowed, cuda);
  });
}

/// The major of the first chosen file that has one; 0 if none does.
inline int major_of_choices(const goal& wanted, const solution& result) {
  for (const choice& chosen : result.choices) {
    const int cuda = catalog::single_major(chosen.group->cuda);
    if (cuda != 0 && wanted.cuda.has_major(cuda)) return cuda;
  }
  return 0;
}

inline attempt terms_for(const goal& wanted, int cuda, bool lenient) {
  if (cuda == 0) return {wanted.cuda, 0, lenient};
  return {wanted.cuda & cuda_range::of_major(cuda), cuda, lenient};
}

/// The first failure is reported, unless its major could never have met the constraints, or a
/// lenient attempt has failed too.
inline bool is_better_failure(const goal& wanted, const attempt& terms, const best_attempt& best) {
  if (!best.is_set || (terms.lenient && !best.terms.lenient)) return true;
  return !has_releases_for(wanted, best.terms.cuda_major) &&
         has_releases_for(wanted, terms.cuda_major);
}

inline solution solve_libraries(resolve_context& search, const goal& wanted, const attempt& terms) {
  installed_source installed(search, wanted, terms);
  return solve(installed, wanted.demands, terms.cuda);
}

/// Returns whether it succeeded.
inline bool try_major(resolve_context& search, const goal& wanted, attempt terms,
                      best_attempt& best) {
  solution result = solve_libraries(search, wanted, terms);
  // If the request names no CUDA major, use the major of the first file that has one.
  const int cuda = terms.cuda_major == 0 ? major_of_choices(wanted, result) : 0;
  if (cuda != 0) {
    terms = terms_for(wanted, cuda, terms.lenient);
    result = solve_libraries(search, wanted, terms);
  }
  if (wanted.components && !result.unmet)
    wanted.components->complete(search, wanted, terms, result);
  const bool is_solved = result.is_complete();
  const bool got_further = !result.unmet && best.result.unmet;
  if (!is_solved && !got_further && !is_better_failure(wanted, terms, best)) return false;
  if (is_solved && !terms.lenient) best.refused_before = std::move(best.result.refused);
  best.is_set = true;
  best.terms = terms;
  best.result = std::move(result);
  return is_solved;
}

/// Tries the majors of the first install that could serve, the newest first; then the next
/// install's.
inline bool try_installed_majors(resolve_context& search, const goal& wanted, bool lenient,
                                 best_attempt& best) {
  major_scan scan(search, wanted);
  for (major_set offered = scan.next(); offered != 0; offered = scan.next()) {
    for (int cuda = cuda_major_limit - 1; cuda >= 0; --cuda) {
      if ((offered & only_major(cuda)) == 0) continue;
      if (!try_major(search, wanted, terms_for(wanted, cuda, lenient), best)) continue;
      best.had_other_majors = offered != only_major(cuda);
      return true;
    }
  }
  if (best.is_set && best.terms.lenient == lenient) return false;
  // No major was complete. One attempt still runs, to say what is missing.
  return try_major(search, wanted, terms_for(wanted, scan.first_seen(), lenient), best);
}

/// A lenient goal is tried strictly first.
inline best_attempt solve_goal(resolve_context& search, const goal& wanted) {
  best_attempt best;
  best.in_process = loaded_majors(search);
  const int cuda = given_major(wanted, best.in_process);
  best.major_was_given = cuda != 0;
  const auto succeeds = [&](bool lenient) {
    if (cuda == 0) return try_installed_majors(search, wanted, lenient, best);
    return try_major(search, wanted, terms_for(wanted, cuda, lenient), best);
  };
  if (!succeeds(false) && wanted.lenient) succeeds(true);
  return best;
}

CULOAD_END_DETAIL
