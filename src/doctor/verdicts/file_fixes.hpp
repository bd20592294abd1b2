// The fixes for a file that a program would load, and that is wrong or damaged.
#pragma once

#include <cuload/detail/device_code/actions.hpp>
#include <cuload/detail/load_error/actions.hpp>

#include "advice/actions.hpp"
#include "advice/system_packages.hpp"
#include "advice/wheel_fixes.hpp"
#include "blame.hpp"
#include "doctor/actions.hpp"
#include "framework_fixes.hpp"

CULOAD_BEGIN_DETAIL

inline fixes fixes_for_bundled_driver(const problem& wrong) {
  const string soname = driver_soname();
  if (wrong.library == soname || wrong.importer.empty()) {
    return {fix(fix_action::remove_bundled_driver, {wrong.file})};
  }
  return {fix(fix_action::link_system_driver, {wrong.library, soname, wrong.importer})};
}

/// For the absence of libraries that are not NVIDIA's.
inline fixes get_system_libraries(directory_cache& directories, const problem& absence) {
  const strings sonames = absence.names.empty() ? strings{absence.library} : strings(absence.names);
  fixes advice = {fix(fix_action::install_provider, {absence.library})};
  if (const optional<fix> command = install_from_system(directories, sonames))
    advice.prepend(*command);
  return advice;
}

/// A file among a wheel's own that no RECORD lists. An older release has left it, and this one
/// loads whatever is in that directory.
inline optional<advised_problem> advise_on_leftover(search_context& search, const program& user,
                                                    const problem& wrong) {
  const string& path = wrong.importer;
  if (wrong.kind != problem_kind::missing_symbol || !user.framework || !user.wheel ||
      user.is_from_conda || !starts_with(path, os::join(user.site, user.name + "/")) ||
      !has_recorded(search.directories, *user.wheel, user.files.front()->path) ||
      owner_of(search.directories, path))
    return std::nullopt;
  problem left = wrong;
  return advised_problem{
      left.saying("it loads {importer}, which is left from another release: no installed package "
                  "has that file, and it needs {symbol}"),
      {fix(fix_action::put_aside, {path})}};
}

/// conda has a C++ runtime of its own, which it can replace.
inline fix fix_for_old_runtime(search_context& search, const problem& wrong) {
  const string prefix = conda_prefix_for(search.directories, {wrong.file});
  const string package = wrong.kind == problem_kind::cxx_runtime_too_old
                             ? conda_owner_of(search.directories, prefix, wrong.file)
                             : "";
  for (const conda_record& record : conda_records(search.directories, prefix)) {
    if (record.name != package) continue;
    // Anaconda's own channel is some releases behind, so the record's is not asked.
    const string newer = cat({package, ">=", leading_version(record.release)[0] + 1});
    return by(conda_installer(search.directories, prefix),
              fix(fix_action::conda_install, {"", newer}));
  }
  return fix(fix_action::use_newer_system);
}

/// As _dl_sym, which glibc 2.34 dropped. A new copy of the same file would lack it too.
inline bool needs_private_part_of_glibc(file_cache& files, const problem& wrong) {
  const bool has_name_of_glibc = starts_with(wrong.symbol, "_") && !starts_with(wrong.symbol, "_Z");
  if (wrong.kind != problem_kind::missing_symbol || !has_name_of_glibc || !wrong.file.empty())
    return false;
  const library_file& importer = files.open(wrong.importer);
  const auto is_private = [](const version_need& need) { return need.name == "GLIBC_PRIVATE"; };
  return !importer.error && any_of(importer.contents->headers.version_needs, is_private) &&
         !contains(files.imports(*importer.contents, /*soname=*/""), wrong.symbol);
}

/// For one of the program's own files, or a library that is not NVIDIA's.
inline fixes fixes_for_other_file(search_context& search, const program& user,
                                  const problem& wrong) {
  const problem& own = wrong.cause ? *wrong.cause : wrong;
  const string& path = own.file.empty() ? own.importer : own.file;
  if (is_absence(wrong)) return get_system_libraries(search.directories, wrong);
  if (reason_of(wrong) == reason::host_too_old) return {fix_for_old_runtime(search, own)};
  // A wheel that has overwritten the program's file lists it too.
  const bool is_own = user.wheel && has_recorded(search.directories, *user.wheel, path);
  if (is_own && needs_private_part_of_glibc(search.files, wrong))
    return {fix(fix_action::upgrade_for_glibc, {user.wheel->name})};
  const optional<distribution> wheel = is_own ? user.wheel : owner_of(search.directories, path);
  const string prefix = conda_prefix_for(search.directories, {path, os::join(user.site, "*")});
  if (const string package = conda_owner_of(search.directories, prefix, path); !package.empty())
    return {by(packaging_for(search, user).for_conda, fix(fix_action::conda_reinstall, {package}))};
  if (!wheel || user.is_from_conda || (!user.wheel && !user.is_process))
    return {fix(fix_action::reinstall_provider, {path})};
  const packaging& known = packaging_for(search, user);
  return {reinstall_wheel(known, wheel->name, wheel->release)};
}

/// Whether an installer's command replaces that very file. It leaves alone a wheel in a directory
/// that is only on the loader's path.
inline bool is_of_environment(search_context& search, library_file& file) {
  const package_origin& origin = facts_of(search, file).origin;
  if (origin.manager != package_manager::pip) return origin.manager != package_manager::none;
  const optional<distribution> wheel = installed_wheel(search, canonical_name(origin.name));
  return wheel && starts_with(file.real_path(), os::real_path(wheel->site()));
}

inline bool has_wheel_for_cuda(search_context& search, const library_name& name, int cuda) {
  library_file* usable = usable_copy(search, name, cuda);
  return usable && facts_of(search, *usable).origin.manager == package_manager::pip;
}

/// For another CUDA's wheel that the program takes, though its own is installed in another
/// directory.
inline fixes fixes_for_shadowing_wheel(const blamed_library& blamed) {
  const string& wheel = blamed.origin.name;
  const pin* needed = first_pin_on(packaging_of(blamed), wheel);
  if (!needed)
    return {by(packaging_of(blamed).for_wheels, fix(fix_action::pip_uninstall, {wheel}))};
  const string own = wheel_for(*blamed.name.entry, blamed.releases);
  return {fix(fix_action::separate_environments, {needed->holder, wheel, own})};
}

/// Whether a file of NVIDIA's, or a part of one, is damaged or gone in the program's own wheel.
inline bool is_of_own_wheel(search_context& search, const program& user, const problem& wrong) {
  const bool is_damage =
      wrong.kind == problem_kind::parts_missing || wrong.kind == problem_kind::truncated;
  return is_damage && user.wheel && has_recorded(search.directories, *user.wheel, wrong.file);
}

/// One of NVIDIA's wheels needs a function of another. Those come with a minor release, and if a
/// pin keeps the provider from the next, it is the importer that has to go back.
inline optional<fix> fix_for_capped_provider(search_context& search, const program& user,
                                             const problem& wrong, library_file& provider) {
  if (wrong.kind != problem_kind::missing_symbol) return std::nullopt;
  library_file& importer = search.files.open(wrong.importer);
  if (importer.error || !importer.name.listed() || !importer.name.entry->follows_cuda ||
      is_link_within_family(wrong, provider.name))
    return std::nullopt;
  const package_origin& needed = facts_of(search, provider).origin;
  const package_origin& needing = facts_of(search, importer).origin;
  if (needed.manager != package_manager::pip || needing.manager != package_manager::pip)
    return std::nullopt;
  const version release = leading_version(needed.release);
  const auto allowed_of = [&](const package_origin& wheel) {
    return agree_on(canonical_name(wheel.name), "", installed_pins(search)).versions;
  };
  const version_clauses later = {{comparison::at_least, cat({release[0], ".", release[1] + 1})}};
  if (can_be_met(joined(allowed_of(needed), later))) return std::nullopt;
  if (!may_meet(needing.release, allowed_of(needing)))
    return install_for(search, user, {needing.name + specifier_of(allowed_of(needing))});
  // Only NVIDIA's own package knows which of its releases came with that CUDA.
  if (release[0] != user.cuda) return std::nullopt;
  return install_for(search, user, {toolkit_requirement(importer.name.name, release)});
}

inline fixes fixes_for_program_file(search_context& search, const program& user,
                                    const problem& wrong) {
  if (const action_id action = action_for_kind(wrong.kind)) return {fix(action, {wrong.file})};
  if (wrong.kind == problem_kind::would_open_other_part && !wrong.names.empty())
    return {fix(fix_action::hide_other_part, {wrong.other_file})};
  if (wrong.kind == problem_kind::driver_bundled) return fixes_for_bundled_driver(wrong);
  if (is_one_of(wrong.kind,
                {problem_kind::framework_has_other_cuda, problem_kind::built_without_cuda})) {
    return {fix(fix_action::use_build_for_cuda, {user.name, wrong.expected})};
  }
  if (wrong.kind == problem_kind::driver_lacks_link)
    return {fix(fix_action::make_link,
                {wrong.other_file, os::join(os::parent(wrong.other_file), wrong.library)})};
  if (wrong.kind == problem_kind::framework_lacks_cuda)
    return {fix(fix_action::use_build_for_cuda, {wrong.library, wrong.found})};
  if (wrong.kind == problem_kind::needs_executable_stack)
    return {fix(fix_action::allow_executable_stack),
            fix(fix_action::clear_executable_stack, {wrong.file})};
  if (wrong.kind == problem_kind::requirement_unmet)
    return {meet_requirement(search, user, wrong.expected)};
  if (wrong.kind == problem_kind::packages_of_two_releases) {
    strings requirements = libraries_for_release(search, user, wrong.expected);
    for (const string& name : wrong.names)
      requirements.push_back(cat({name, "==", wrong.expected}));
    return {install_for(search, user, requirements)};
  }
  // The build that has overwritten a framework's may be needed.
  if (wrong.kind == problem_kind::overwritten_by_wheel && !user.framework) {
    const optional<distribution> lost = installed_wheel(search, wrong.expected);
    return {restore_overwritten(packaging_for(search, user), wrong,
                                lost ? lost->release : user.release)};
  }
  if (wrong.kind == problem_kind::overwritten_by_wheel || is_of_own_wheel(search, user, wrong))
    return fixes_for_other_file(search, user, wrong);
  if (wrong.file.empty()) return fixes_for_other_file(search, user, wrong);
  library_file& file = search.files.open(wrong.file);
  const library_name name = file.claimed_name().listed() ? file.claimed_name() : file.name;
  if (!name.listed()) return fixes_for_other_file(search, user, wrong);
  if (name.entry->is_driver && wrong.kind == problem_kind::missing_symbol) {
    return {fix(fix_action::update_driver)};
  }

  if (user.cuda != 0 && wrong.kind == problem_kind::program_has_other_cuda &&
      !catalog::cuda_of(name).has_major(user.cuda)) {
    const auto links_it = [&](const library_file* own) {
      return !own->error && contains(own->contents->headers.needed, name.soname);
    };
    const blamed_library other = blame_for(search, user, name, &file);
    if (user.framework && none_of(user.files, links_it) &&
        other.origin.manager == package_manager::pip)
      return fixes_for_shadowing_wheel(other);
    return {fix(fix_action::use_build_for_cuda, {user.name, user.cuda})};  // it links both majors
  }

  blamed_library blamed = blame_for(search, user, name, &file);
  blamed.is_lost = wrong.kind == problem_kind::missing_from_wheel;
  if (wrong.kind == problem_kind::too_old_to_link) {
    blamed.rule.allowed = *constraint::parse(">=" + wrong.expected);
  }
  // An installer would take its own package for whole, whatever has been put in place of its file.
  const bool is_packaged = blamed.origin.manager != package_manager::none;
  const reason why = reason_of(wrong);
  const bool was_replaced = why == reason::soname_mismatch || why == reason::stub ||
                            facts_of(search, file).check >= claim_check::doubted;
  if (is_packaged && was_replaced && blamed.origin.rivals.empty()) return {reinstall_fix(blamed)};
  const bool shadows_own = wrong.kind == problem_kind::program_has_other_cuda &&
                           blamed.origin.manager == package_manager::pip &&
                           blamed.origin.rivals.empty() && is_of_environment(search, file) &&
                           has_wheel_for_cuda(search, name, user.cuda);
  if (shadows_own) return fixes_for_shadowing_wheel(blamed);
  if (const optional<fix> back = fix_for_capped_provider(search, user, wrong, file)) return {*back};
  return for_unchanged_program(fixes_for(wrong, blamed));
}

CULOAD_END_DETAIL
