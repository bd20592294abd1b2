// Chooses the fixes for a failed search or load, by the fields of its problem.
#pragma once

#include <cuload/detail/files/naming.hpp>
#include <cuload/detail/load/load_outcome.hpp>
#include <cuload/detail/loader_model/loader_path.hpp>

#include "actions.hpp"
#include "install_fixes.hpp"

CULOAD_BEGIN_DETAIL

inline fix fix_for_unreadable(const problem& wrong, const blamed_library& blamed) {
  if (wrong.error.kind == os::error::denied && os::has_file_modes) {
    return fix(fix_action::make_readable, {blamed.path, os::parent(blamed.path)});
  }
  return reinstall_fix(blamed);
}

inline fix fix_for_misnamed(const blamed_library& blamed) {
  if (naming::is_link_name(blamed.name))
    return fix(fix_action::add_to_loader_path, {os::parent(blamed.path)});
  return fix(fix_action::remove_misnamed_file, {blamed.path})
      .followed_by(fresh_install_fixes(blamed).front());
}

inline bool is_link_within_family(const problem& wrong, const library_name& part) {
  return !part.entry->family.empty() &&
         family_name(catalog::identify(os::file_name(wrong.importer))) == family_name(part);
}

/// For a copy that is there, and that only its own problem keeps from being used.
inline fixes fixes_for_file(const problem& wrong, const blamed_library& blamed) {
  if (wrong.kind == problem_kind::glibc_absent) return {fix(fix_action::use_glibc)};
  if (wrong.kind == problem_kind::would_open_other_part)
    return {fix(fix_action::remove_other_copy, {wrong.library})};
  switch (reason_of(wrong)) {
    case reason::unreadable: return {fix_for_unreadable(wrong, blamed)};
    case reason::soname_mismatch: return {fix_for_misnamed(blamed)};
    case reason::stub:
      return {fix(fix_action::remove_stub_directory, {os::parent(blamed.path)})
                  .followed_by(fresh_install_fixes(blamed).front())};
    case reason::wrong_machine:
      // `pip install` would take the wheel that is there for the one that it is asked for.
      if (blamed.origin.manager == package_manager::pip) return {reinstall_fix(blamed)};
      return install_fixes(blamed);
    case reason::wrong_cuda:
      // Something else may use a toolkit's copy, and two majors can lie side by side.
      if (was_installed_by_hand(blamed)) return fresh_install_fixes(blamed);
      return install_fixes(blamed);
    case reason::wrong_version: return install_fixes(blamed);
    case reason::missing_symbol:
      // A part that lacks what its own family needs is of another release than its head.
      if (is_link_within_family(wrong, blamed.name)) return {reinstall_fix(blamed)};
      return install_fixes(blamed, install_goal::newer_copy);
    case reason::host_too_old:
      return {fix(fix_action::use_newer_system_or_older_library, {blamed.name.name})};
    default: return {reinstall_fix(blamed)};
  }
}

/// Takes entries off a list such as LD_LIBRARY_PATH, which leaves it with the value `rest`.
inline fix fix_for_variable(string_view variable, const string& rest, const strings& removed) {
  if (rest.empty()) return fix(fix_action::unset_variable, {variable});
  return fix(fix_action::set_variable, {variable, rest, join(removed, ", ")});
}

inline fixes fixes_for_loaded_copy(const problem& wrong, const blamed_library& blamed) {
  fixes advice = {fix(fix_action::load_earlier, {blamed.name.name})};
  if (!blamed.loader_path_entry.empty()) {
    const strings entry = {blamed.loader_path_entry};
    const string rest = without_entries(os::variable_text(os::loader_path_variable), entry);
    advice.prepend(fix_for_variable(os::loader_path_variable, rest, entry));
    return advice;
  }
  // No release cures a mix of two.
  const bool is_mix = reason_of(wrong.kind) == reason::mixed_release;
  if (reason_of(wrong) != reason::stub && !blamed.name.entry->is_driver && !is_mix) {
    advice.push_back(install_fixes(blamed, install_goal::newer_copy).front());
  }
  return advice;
}

/// `wrong` is the root cause. The circumstances of the copy come before what is wrong with it.
inline fixes fixes_for(const problem& wrong, const blamed_library& blamed) {
  const bool has_build_for_platform = !blamed.name.base.empty();
  if (!has_build_for_platform) return {fix(fix_action::do_without, {blamed.name.name})};
  if (blamed.is_lost) return {reinstall_fix(blamed)};
  if (blamed.path.empty()) return install_fixes(blamed);
  if (!blamed.variable.empty() && reason_of(wrong) != reason::already_loaded) {
    return {fix(fix_action::correct_variable, {blamed.variable})};
  }
  if (blamed.is_requested_file) {
    const bool is_too_late = reason_of(wrong) == reason::already_loaded;
    return {fix(is_too_late ? fix_action::name_no_file : fix_action::name_other_file,
                {blamed.name.name})};
  }
  if (blamed.soname_is_loaded) return fixes_for_loaded_copy(wrong, blamed);
  if (!blamed.origin.rivals.empty()) return install_fixes(blamed);
  return fixes_for_file(wrong, blamed);
}

/// The action for a problem that has only one, whatever the library; null for any other.
inline action_id action_for_kind(problem_kind kind) {
  switch (kind) {
    case problem_kind::search_starved: return fix_action::raise_descriptor_limit;
    case problem_kind::search_interrupted: return fix_action::repair_file_system;
    case problem_kind::search_limit: return fix_action::narrow_search;
    case problem_kind::plan_too_long:
    case problem_kind::dependencies_too_deep: return fix_action::load_in_parts;
    case problem_kind::other_copy_loading:
    case problem_kind::second_copy_loaded: return fix_action::load_from_one_path;
    case problem_kind::mapping_failed: return fix_action::free_address_space;
    case problem_kind::mapping_over_address_limit: return fix_action::limit_resident_memory;
    case problem_kind::mapping_over_data_limit: return fix_action::raise_data_limit;
    case problem_kind::mapping_without_memory: return fix_action::free_host_memory_to_map;
    case problem_kind::mapping_on_noexec_mount: return fix_action::leave_noexec_mount;
    case problem_kind::mapping_forbidden: return fix_action::allow_execution;
    default: return nullptr;
  }
}

/// For a failure of the search itself, or of the file that libraries were requested for.
inline action_id action_without_library(const problem& wrong) {
  if (is_cuda_disagreement(wrong)) return fix_action::request_built_cuda;
  if (const action_id action = action_for_kind(wrong.kind)) return action;
  switch (reason_of(wrong)) {
    case reason::missing_dependency: return fix_action::install_what_is_missing;
    case reason::host_too_old: return fix_action::use_newer_system;
    default: return fix_action::check_path;
  }
}

/// Whether the copy at fault is only a link for the linker, left behind by a toolkit that is gone.
inline bool is_leftover_link(const problem& wrong, const blamed_library& blamed) {
  return wrong.kind == problem_kind::dangling_link && blamed.variable.empty() &&
         was_installed_by_hand(blamed) &&
         naming::is_link_name(catalog::identify(os::file_name(blamed.path)));
}

/// "torch" for a file of that package; otherwise the path.
inline string package_or_file(const string& path) {
  const string site = named_site_packages_above(path);
  string_view inside = string_view(path).substr(site.size());
  if (site.empty()) return path;
  inside.remove_prefix(1);
  return text_before(take_until(inside, os::separators), '.');
}

/// Whether some other code has loaded a copy for another CUDA, and no setting is to blame.
inline bool is_other_major_in_process(const problem& wrong, const blamed_library& blamed) {
  return wrong.kind == problem_kind::wrong_cuda && blamed.soname_is_loaded &&
         blamed.loader_path_entry.empty() && blamed.variable.empty() && !blamed.is_requested_file;
}

/// One SONAME cannot serve both, and whoever meets this can seldom change the order of loading.
inline fixes fixes_for_two_majors(const problem& wrong, const resolution& failed) {
  const blamed_library& blamed = *failed.blamed;
  return {fix(fix_action::match_other_to_request,
              {package_or_file(blamed.loaded_by), release_to_install(blamed.releases),
               blamed.name.name}),
          fix(fix_action::match_request_to_other,
              {package_or_file(failed.binary), catalog::newest_major(wrong.cuda)}),
          fix(fix_action::use_two_processes)};
}

/// Extends the first fix to the other libraries that are not there.
inline void add_absent(fix& first, span<blamed_library> others) {
  fix* last = &first;
  for (const blamed_library& other : others) {
    const fix install = fixes_for(problem(problem_kind::not_found), other).front();
    if (other.packages && other.packages->merge(first, install)) continue;
    fix* added = make<fix>(install);
    last->also = added;
    last = added;
  }
}

/// For a valid request that failed. Never empty.
inline fixes fixes_for(const resolution& failed) {
  if (failed.lacking) return failed.lacking->advice;
  const problem& root = root_cause(*failed.error);
  // The library that needs a broken file is not at fault.
  if (root.kind == problem_kind::dependency_broken)
    return {fix(fix_action::reinstall_provider, {root.cause->file})};
  if (!failed.blamed) return {fix(action_without_library(root), {root.file})};
  if (const action_id action = action_for_kind(root.kind)) return {fix(action)};
  if (is_leftover_link(root, *failed.blamed)) return fresh_install_fixes(*failed.blamed);
  if (is_other_major_in_process(root, *failed.blamed)) return fixes_for_two_majors(root, failed);
  fixes advice = fixes_for(root, *failed.blamed);
  add_absent(advice.front(), failed.also_absent);
  if (is_waivable(root) && !failed.lenient && !failed.blamed->is_lost) {
    advice.push_back(fix(fix_action::set_lenient));
  }
  return advice;
}

inline fixes fixes_for(const load_outcome& failed) {
  const problem& wrong = *failed.error;
  if (const action_id action = action_for_kind(wrong.kind)) return {fix(action, {wrong.file})};
  if (failed.plan_is_stale) return {fix(fix_action::resolve_again)};
  if (wrong.kind == problem_kind::load_failed)
    return {fix(fix_action::reinstall_directory, {os::parent(wrong.file)})};
  fixes advice = {fix(fix_action::restart_with_other_copy)};
  if (is_waivable(wrong)) advice.push_back(fix(fix_action::set_lenient));
  return advice;
}

CULOAD_END_DETAIL
