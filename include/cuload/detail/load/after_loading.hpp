// The checks that only a loaded library can answer.
#pragma once

#include <cuload/detail/files/naming.hpp>
#include <cuload/detail/resolve/version_rule.hpp>
#include <cuload/loader_types.hpp>

#include "confirm.hpp"
#include "load_outcome.hpp"

CULOAD_BEGIN_DETAIL

/// Of a library that was loaded from a file that is gone, the parts may be gone too. cuDNN aborts
/// if it is then asked anything.
inline bool may_lack_parts(const planned_file& planned) {
  const int first_abi = planned.name.entry->parts_from_abi;
  const bool has_parts = first_abi != 0 && leading_version(planned.name.abi)[0] >= first_abi;
  return has_parts && !planned.id && planned.needs.empty();
}

inline bool is_same_minor(const version& a, const version& b) {
  return a[0] == b[0] && a[1] == b[1];
}

/// The reported version, unless the planned one agrees with it and says more.
inline version best_version(const library_name& library, const version& planned,
                            const version& reported) {
  if (!is_same_minor(planned, reported) || planned[2] < 0) return reported;
  // CUDA 9's libraries all report the patch 0, and have the toolkit's in their file names.
  const bool reports_patch = reported[2] > 0 || (reported[2] == 0 && !contains(library.abi, "."));
  return reports_patch && reported[2] != planned[2] ? reported : planned;
}

/// NVRTC opens the builtins of its own minor, which may not have been known before it was loaded.
inline maybe_problem check_part_of_own_minor(const load_outcome& load, const loading_file& head) {
  const string suffix = catalog::minor_suffix(head.info.version);
  const loading_file* of_other_minor = nullptr;
  for (const std::size_t index : head.planned->needs) {
    const library_name& part = load.files[index].planned->name;
    if (!part.entry->named_by_minor || part.entry->family != head.info.name) continue;
    if (part.abi == suffix) return {};
    if (!of_other_minor) of_other_minor = &load.files[index];
  }
  if (!of_other_minor) return {};
  return problem_with(head, problem_kind::part_of_other_minor)
      .with_found(head.info.version)
      .with_other_file(of_other_minor->info.path);
}

inline void pass_version_to_parts(load_outcome& load, const loading_file& head) {
  for (const std::size_t index : head.planned->needs) {
    loading_file& part = load.files[index];
    const bool is_own_part = part.planned->name.entry->family == head.info.name;
    if (!is_own_part || part.planned->is_in_doubt) continue;
    if (!part.info.version.known()) part.info.version = head.info.version;
  }
}

/// cuBLAS and cuDNN pass the question on to a part. The answer then says nothing of a file that may
/// be of another release than that part.
inline bool answers_for_itself(const load_outcome& load, const loading_file& file) {
  if (!file.planned->is_in_doubt) return true;
  return none_of(file.planned->needs, [&](std::size_t index) {
    const catalog::entry& other = *load.files[index].planned->name.entry;
    return other.family == file.info.name && !other.named_by_minor;
  });
}

/// Takes in the version that a library reports. Returns false if it is refused for that.
inline bool accept_reported_version(load_outcome& load, loading_file& file,
                                    const version& reported) {
  const planned_file& planned = *file.planned;
  version& known = file.info.version;
  if (known[1] >= 0 && !is_same_minor(known, reported)) {
    load.warnings.push_back(problem_with(file, problem_kind::version_unlike_metadata)
                                .with_found(reported)
                                .with_expected(known));
  }
  known = best_version(planned.name, known, reported);
  if (naming::contradicts_name(planned.name, reported)) {
    return load.tolerates(file,
                          problem_with(file, problem_kind::misnamed_release).with_found(reported));
  }
  const maybe_problem error = check_version(planned.rule, *planned.name.entry, file.info);
  const maybe_problem warning = error ? std::nullopt : version_warning(planned.rule, file.info);
  if (warning) load.warnings.push_back(*warning);
  if (!load.tolerates(file, error)) return false;
  if (!load.tolerates(file, check_part_of_own_minor(load, file))) return false;
  pass_version_to_parts(load, file);
  return true;
}

/// Asks the library for its version and its CUDA, and checks them as the plan checked its guesses.
inline void confirm_file(load_outcome& load, loading_file& file, const loader_functions& loader) {
  const planned_file& planned = *file.planned;
  if (!file.handle || may_lack_parts(planned)) return;
  const exported code = {file.handle, loader.find_symbol};
  version reported;
  if (answers_for_itself(load, file)) reported = reported_version(planned.name, code);
  if (reported.known() && !accept_reported_version(load, file, reported)) return;
  if (planned.rule.allowed.test(file.info.version) == answer::unknown) {
    load.warnings.push_back(problem_with(file, problem_kind::constraint_unchecked)
                                .with_found(file.info.version)
                                .with_expected(planned.rule.allowed.str()));
  }
  const int built_for = reported_cuda(planned.name, code);
  if (load.cuda == 0) load.cuda = built_for;
  if (built_for != 0 && built_for != load.cuda) {
    load.tolerates(
        file,
        problem_with(file, problem_kind::wrong_cuda).with_cuda(cuda_range::of_major(built_for)));
  }
}

inline bool is_planned(const load_outcome& load, const os::identity& id) {
  return any_of(load.files, [&](const loading_file& file) {
    return file.planned->id && file.planned->id->same_file(id);
  });
}

/// The file of the plan that opens parts like `part` by name; null if there is none.
inline loading_file* opener_of(load_outcome& load, const library_name& part) {
  if (!part.entry->is_pattern) return nullptr;
  for (loading_file& file : load.files) {
    const library_name& head = file.planned->name;
    if (head.name == part.entry->family && head.abi == part.abi) return &file;
  }
  return nullptr;
}

/// NVIDIA's libraries open others by name as they start. `module` is one that appeared meanwhile.
inline void check_new_module(load_outcome& load, const process_module& module) {
  const library_name library = catalog::identify(module.soname);
  if (!library.listed()) return;
  const optional<os::identity> id = os::identify(module.path);
  if (!id || is_planned(load, *id)) return;
  if (loading_file* head = opener_of(load, library)) {
    load.tolerates(
        *head, problem_with(*head, problem_kind::opened_other_part).with_other_file(module.path));
  } else {
    load.warnings.push_back(problem(problem_kind::opened_outside_plan).with_file(module.path));
  }
}

CULOAD_END_DETAIL
