// Takes a simulated process through the loads of a real one. As things are, what was seen stands,
// and the model only explains the failures. To try a fix, the same requests go through the model.
#pragma once

#include <cuload/detail/load/mapping_problem.hpp>

#include "failed_loads.hpp"

CULOAD_BEGIN_DETAIL

/// The model's answer to the request that began a load.
inline load_result follow_request(program_run& run, const seen_load& load) {
  const bool is_lost_path = names_a_path(load.name) && load.files.empty() && !load.succeeded &&
                            !os::identify(os::absolute(load.name));
  if (names_a_path(load.name) && !is_lost_path)
    return run.process.load_path(run.search.files.open(os::absolute(load.name)));
  // A path that is only one of several guesses stands for its library.
  return run.process.open_name(run.process.mapped_at(load.opener), os::file_name(load.name));
}

/// A limit on memory, a noexec mount or a security policy, which no file shows.
inline maybe_problem obstacle_to_mapping(const observation& seen, const seen_file& file) {
  const string path = os::absolute(file.path);
  os::mapping_obstacle obstacle = os::find_mapping_obstacle(path);
  // This process has more room left than the one that failed.
  if (obstacle.kind == os::mapping_obstacle::none && os::address_space_limit() != 0 &&
      has_failed_to_map(seen, file))
    obstacle = {os::mapping_obstacle::address_space_limit, os::address_space_limit()};
  if (obstacle.kind == os::mapping_obstacle::none) return {};
  return mapping_problem(path, obstacle);
}

/// What the trace itself shows of a failure. It shows nothing of a file that was found and not
/// mapped, which is what RTLD_NOLOAD does.
inline maybe_problem failure_in_trace(const program_run& run, const seen_load& load) {
  if (!load.symbol.empty()) return undefined_symbol(os::absolute(load.symbol_user), load.symbol);
  if (load.files.empty()) return {};
  if (load.missing) {
    const problem absence = problem(problem_kind::dependency_not_found)
                                .with_importer(os::absolute(load.missing->importer))
                                .with_library(load.missing->name);
    return is_supplied_later(absence) ? maybe_problem() : absence;
  }
  if (maybe_problem obstacle = obstacle_to_mapping(*run.seen, load.files.back())) return obstacle;
  const bool says_why = has_ended_import(*run.seen, load);
  return problem(problem_kind::load_failed)
      .saying("{subject}was refused by the system loader[: {found}]")
      .with_file(os::absolute(load.files.front().path))
      .with_found(says_why ? run.seen->import->last_line : "");
}

/// Why a load failed; or in another environment than the real one, whether it still would.
inline load_result explain_failure(program_run& run, const seen_load& load, bool is_as_seen) {
  run.process.loads_fail = is_as_seen;
  load_result result = follow_request(run, load);
  run.process.loads_fail = false;
  // The loader got as far as the symbols, so it had found every library.
  if (is_as_seen && !load.symbol.empty()) result.problems.remove_if(is_absence);
  if (run.process.has_all_installed) return result;
  if (is_as_seen) load.is_explained = !result.problems.empty();
  if (!result.problems.empty() || (load.is_explained && load.symbol.empty())) return result;
  const maybe_problem shown = failure_in_trace(run, load);
  const bool is_cured =
      shown && !is_as_seen &&
      (is_absence(*shown) || (!load.symbol.empty() && symbol_scope(run).has(load.symbol)));
  if (shown && !is_cured) return {nullptr, {*shown}, result.asked};
  return result;
}

inline problem with_unreached_copy(program_run& run, const problem& wrong) {
  const library_name name = catalog::identify(wrong.library);
  const library_file* copy =
      is_absence(wrong) && name.listed() ? copy_in_environment(run.search, name) : nullptr;
  if (!copy) return wrong;
  return remark("{cause}. Put {file}, which has it, on {symbol}")
      .with_cause(wrong)
      .with_file(copy->directory())
      .with_symbol(os::loader_path_variable);
}

inline void report_failure(program_run& run, const seen_load& load, const load_result& failed,
                           gravity how_grave) {
  if (how_grave == gravity::problem) {
    const library_name name = library_of(load);
    if (name.listed() && !name.entry->is_driver) run.ask(name, true);
    return run.require(failed);
  }
  if (failed.problems.empty()) return;
  const problem& wrong = failed.problems.front();
  if (how_grave == gravity::note) add_once(run.outcome.notes, wrong);
  if (how_grave == gravity::warning)
    add_once(run.outcome.warnings, with_unreached_copy(run, wrong));
  if (how_grave == gravity::doubt) {
    run.outcome.doubts.push_back(
        {remark("its import went on without a library: {cause}").with_cause(wrong)});
  }
}

inline void replay_failure(program_run& run, std::size_t index, bool is_as_seen) {
  const seen_load& load = *run.seen->loads[index];
  const gravity how_grave = gravity_of_failure(run, index);
  const library_file* file =
      load.files.empty() ? nullptr : &run.search.files.open(os::absolute(load.files[0].path));
  const bool is_own = file && !run.user.is_process && !run.user.framework &&
                      is_own_file(run.user, *file) && !has_recovered(*run.seen, index);
  if (how_grave == gravity::none && !is_own) return;
  const load_result failed = explain_failure(run, load, is_as_seen);
  if (is_own && !failed.problems.empty()) run.seen_failures.push_back({file, failed});
  report_failure(run, load, failed, how_grave);
}

/// A package that loads one of NVIDIA's files by its path has only preloaded it. One that opens it
/// by name uses it.
inline void note_use(program_run& run, const seen_load& load, const load_result& loaded) {
  const library_name name = library_of(load);
  const bool opens_library = name.listed() && !names_a_path(load.name);
  const bool is_by_nvidia = is_nvidia_library(run.process.mapped_at(load.opener).file());
  // cuBLASLt 11 takes any libnvrtc.so, or none, so that may be of another CUDA.
  if (is_by_nvidia && opens_library && naming::is_link_name(name) && !name.entry->is_driver) return;
  if (opens_library && !is_by_nvidia && !name.entry->is_driver) run.ask(name, run.user.is_process);
  if (opens_library || run.user.is_process) run.require(loaded);
}

inline void replay_success(program_run& run, std::size_t index, bool is_as_seen) {
  const seen_load& load = *run.seen->loads[index];
  if (load.files.empty()) return;
  library_file& root = run.search.files.open(os::absolute(load.files.front().path));
  if (is_as_seen) run.process.adopt(load);
  if (root.error) return;  // it has been deleted since
  const bool may_be_used =
      run.user.is_process || (library_of(load).listed() && !names_a_path(load.name));
  if (is_as_seen && !may_be_used) return;
  const load_result loaded = is_as_seen ? run.process.load_path(root) : follow_request(run, load);
  if (!loaded.root) {
    // The change would break what works now. A stub has never worked.
    const bool is_needed = names_a_path(load.name) || library_of(load).listed();
    if (is_needed && !is_link_stub(run.search.files, root)) run.require(loaded);
  } else if (index >= run.seen->first_own) {
    note_use(run, load, loaded);
  }
}

/// Whether one of NVIDIA's libraries asked for it, and a change has taken that copy out of the
/// process. What the new copy opens is left to the model.
inline bool has_lost_opener(program_run& run, const seen_load& load) {
  if (!names_a_path(load.opener)) return false;
  const library_file& opener = run.search.files.open(os::absolute(load.opener));
  return !opener.error && is_nvidia_library(opener) && !run.process.find_mapped(opener);
}

/// Replays the loads from `first` up to `end`. The start is the process's own business.
inline void replay(program_run& run, std::size_t first, std::size_t end, bool is_as_seen) {
  run.process.is_starting = true;
  for (std::size_t index = (std::max)(first, std::size_t{1}); index < end; ++index) {
    const seen_load& load = *run.seen->loads[index];
    if (!is_as_seen && has_lost_opener(run, load)) continue;
    (load.succeeded ? replay_success : replay_failure)(run, index, is_as_seen);
  }
}

CULOAD_END_DETAIL
