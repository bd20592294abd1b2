// The checks on one candidate by itself. `assess` lists them in order, and is where to add one.
#pragma once

#include "candidate_source.hpp"
#include "dependencies.hpp"
#include "resolve_context.hpp"
#include "version_rule.hpp"

CULOAD_BEGIN_DETAIL

/// One try at a goal: for one CUDA major, strictly or not.
struct attempt {
  cuda_range cuda;     // chooses among file names
  int cuda_major = 0;  // 0 where nothing gives one
  bool lenient = false;
};

/// Whether a file that is broken may have been meant as `library`: libcudart.so.11.1.74 may be the
/// libcudart.so.11.0 that is requested, and libcudart.so.12 is not.
inline bool may_be_meant_as(const library_name& claimed, const library_name& library) {
  if (claimed.abi.empty()) return true;
  if (library.soname.empty()) return catalog::cuda_of(claimed).unbounded();
  return starts_with(claimed.abi, leading(library.abi, digits));
}

/// The problem with a valid file that is another library than `library`, or another release of it.
inline problem other_library_problem(snapshot& system, library_file& file,
                                     const library_name& library, bool is_near_miss) {
  const cuda_range by_name =
      file.name.entry == library.entry ? catalog::cuda_of(file.name) : cuda_range{};
  if (!is_near_miss) {
    return problem_with(file, problem_kind::misnamed)
        .with_found(file.name.soname)
        .with_cuda(by_name);
  }
  if (by_name.unbounded()) {
    return problem_with(file, problem_kind::other_library).with_found(file.name.soname);
  }
  const cuda_range exact = by_name & cuda_of(system, file);
  return problem_with(file, problem_kind::wrong_cuda).with_cuda(exact.empty() ? by_name : exact);
}

/// The first check: whether the file is a valid library with a name that `library` has in `cuda`.
inline assessment check_identity(snapshot& system, const candidate& copy,
                                 const library_name& library, cuda_range cuda) {
  library_file& file = *copy.file;
  const library_name claimed = file.claimed_name();
  const bool claims_to_be_it = copy.is_named || answers_to(claimed, library, cuda);
  const bool file_name_matters =
      !copy.is_loaded || (naming::file_name_is_identity && file.contents);

  assessment result;
  result.culprit = &file;
  result.error = file.error;
  if (!result.error && file_name_matters) result.error = check_file_name(file);
  if (result.error) {
    result.is_near_miss = !claims_to_be_it && !may_be_meant_as(claimed, library);
  } else if (!answers_to(file.name, library, cuda)) {
    result.is_near_miss = !claims_to_be_it || copy.is_loaded;
    result.error = other_library_problem(system, file, library, result.is_near_miss);
  }
  return result;
}

/// A candidate that is being checked.
struct inspection {
  resolve_context& search;
  const goal& wanted;
  const attempt& terms;
  const candidate& copy;
  const demand& asked;
  assessment result;

  family& group() { return search.family_of(copy); }

  /// Records a problem of `culprit`. Returns whether the candidate is still acceptable.
  bool tolerates(library_file& culprit, maybe_problem wrong) {
    if (!wrong) return true;
    if (terms.lenient && is_waivable(*wrong)) {
      result.warnings.push_back(problem(problem_kind::waived).with_cause(*wrong));
      return true;
    }
    result.error = wrong;
    result.culprit = &culprit;
    return false;
  }
};

inline bool passes_file_checks(inspection& item) {
  library_file& file = *item.copy.file;
  const auto of_family = [&] { return item.group().cuda; };
  return item.tolerates(
      file, check_use({item.search, file, item.terms.cuda_major, of_family, item.copy.is_loaded}));
}

inline bool is_not_excluded(inspection& item) {
  for (const problem& why : item.wanted.excluded) {
    if (why.file == item.copy.file->path) return item.tolerates(*item.copy.file, why);
  }
  return true;
}

inline bool has_whole_family(inspection& item) {
  const family& group = item.group();
  if (is_reduced_build(group.head()))
    item.result.doubt = problem_with(group.head(), problem_kind::reduced_build);
  return all_of(group.problems, [&](const problem& wrong) {
    return item.tolerates(item.search.culprit_of(group, wrong), wrong);
  });
}

/// A library of the driver that does not match the kernel module may still work, as in a container.
inline maybe_problem check_kernel_module(const library_file& file, const version& release) {
  using match = catalog::kernel_module_match;
  const match rule = file.name.entry->kernel_module;
  if (rule == match::none || !release.known()) return {};
  const version module = os::kernel_module_version();
  const bool matches = rule == match::exact ? release == module : release >= module;
  if (!module.known() || matches) return {};
  return problem_with(file, problem_kind::version_unlike_kernel_module)
      .with_found(release)
      .with_expected(module);
}

/// For a file that meets a constraint only by the patch level of its wheel. Only the head is
/// hashed: the parts that have no version inside are hundreds of megabytes.
inline maybe_problem check_patch_level(inspection& item, library_file& file,
                                       const version_rule& rule) {
  const release_facts& facts = facts_of(item.search, file);
  const version& claimed = facts.claimed;
  const bool patch_decides = claimed[2] >= 0 && rule.allowed.test(claimed) == answer::yes &&
                             rule.allowed.test(version{claimed[0], claimed[1]}) != answer::yes;
  if (!patch_decides || confirm_patch_level(item.search, file, &file == &item.group().head()))
    return {};
  return problem_with(file, problem_kind::part_not_from_wheel)
      .with_library(facts.origin.name)
      .with_expected(facts.origin.release);
}

inline bool has_allowed_version(inspection& item, library_file& file) {
  const library_name& name = file.name;
  version_rule rule = rule_for(item.wanted, name.listed() ? name : item.asked.library);
  if (name.name == item.asked.library.name || !name.listed()) rule.narrow(item.asked.rule);
  if (!item.tolerates(file, check_patch_level(item, file, rule))) return false;
  const version& stated = facts_of(item.search, file).version;
  found_library library;
  library.path = file.path;
  library.version = stated.known() ? stated : catalog::version_in_soname(name);

  assessment& result = item.result;
  maybe_problem error = check_version(rule, *name.entry, library);
  const maybe_problem warning = error ? std::nullopt : version_warning(rule, library);
  if (warning) result.warnings.push_back(*warning);
  if (is_undecided(rule, *name.entry, library.version)) {
    result.doubt = problem_with(file, problem_kind::version_unknown_until_loaded);
  }
  if (const maybe_problem mismatch = check_kernel_module(file, stated)) {
    result.doubt = mismatch;
    result.warnings.push_back(*mismatch);
  }
  return item.tolerates(file, error);
}

inline bool has_allowed_versions(inspection& item) {
  const vector<family_member>& members = item.group().members;
  return all_of(members, [&](const family_member& member) {
    return has_allowed_version(item, *member.file);
  });
}

/// Not even a lenient request loads a second copy. It takes the first, whatever is wrong with that.
inline bool is_no_second_copy(inspection& item) {
  library_file& file = *item.copy.file;
  const process_module* loaded = item.search.loaded_module(file.name.soname);
  if (item.copy.is_loaded || !loaded) return true;
  item.result.error =
      problem_with(file, problem_kind::other_copy_loaded).with_other_file(loaded->path);
  return false;
}

inline bool respects_override(inspection& item) {
  const library_name& library = item.asked.library;
  if (!item.copy.is_loaded || item.copy.is_named) return true;
  if (!overriding_file(item.search, library)) return true;
  library_file& file = *item.copy.file;
  if (const library_file* requested = requested_file(item.search, library)) {
    return item.tolerates(file, problem_with(file, problem_kind::loaded_copy_not_the_requested_file)
                                    .with_other_file(requested->path));
  }
  return item.tolerates(file, problem_with(file, problem_kind::loaded_copy_not_the_override)
                                  .with_symbol(override_variable(library)));
}

/// A library that was loaded lazily may lack an import, and would end the process at the call.
inline maybe_problem check_lazy_bindings(snapshot& system, const dependency_tree& needs) {
  for (const dependency& need : needs.to_plan) {
    const process_module* loaded = system.loaded_module(need.library.soname);
    if (!loaded) continue;
    maybe_problem error =
        check_link(system, *need.importer, need.library.soname, system.file_of(*loaded));
    if (error && error->kind == problem_kind::missing_symbol) return error;
  }
  return {};
}

inline maybe_problem check_dependencies(search_context& search, family_member& member) {
  if (!member.needs) member.needs = needs_of_library(search, *member.file);
  if (member.is_loaded) return check_lazy_bindings(search, *member.needs);
  if (member.needs->error) return member.needs->error;
  return search.files.read_error(*member.file);
}

inline bool has_system_dependencies(inspection& item) {
  vector<family_member>& members = item.group().members;
  return all_of(members, [&](family_member& member) {
    return item.tolerates(*member.file, check_dependencies(item.search, member));
  });
}

/// The first check that fails gives the reason for the refusal. `demands` is left to the caller.
inline assessment assess(resolve_context& search, const goal& wanted, const attempt& terms,
                         const candidate& copy, const demand& asked) {
  inspection item = {search, wanted, terms,
                     copy,   asked,  check_identity(search, copy, asked.library, terms.cuda)};
  const bool is_acceptable = !item.result.error &&        //
                             passes_file_checks(item) &&  //
                             is_not_excluded(item) &&     //

                             has_whole_family(item) &&      //
                             has_allowed_versions(item) &&  //
                             is_no_second_copy(item) &&     //
                             respects_override(item) &&     //
                             has_system_dependencies(item);
  if (is_acceptable) item.result.group = &item.group();
  return std::move(item.result);
}

CULOAD_END_DETAIL
