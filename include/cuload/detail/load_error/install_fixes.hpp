// How to get a copy of a library, or restore one, in the terms of whatever installed it.
#pragma once

#include <cuload/detail/catalog/releases.hpp>
#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/loader_model/runtimes.hpp>
#include <cuload/detail/packages/conda.hpp>
#include <cuload/detail/resolve/package_advice.hpp>
#include <cuload/detail/resolve/resolution.hpp>

#include "actions.hpp"

CULOAD_BEGIN_DETAIL

/// From this major on, conda-forge has a package for each library, and minors do not matter.
inline constexpr int first_split_cuda = 12;

inline constexpr string_view wheel_noun = "wheel";
inline constexpr string_view conda_package_noun = "conda package";

/// The constraint that meets both the request and the program's headers, as pip writes it.
inline string constraint_to_install(const blamed_library& blamed) {
  const string& requested = blamed.rule.allowed.str();
  const version& headers = blamed.rule.headers;
  if (!blamed.name.entry->needs_headers_minor) return requested;
  if (headers.known()) {
    const string from_headers = cat({">=", headers[0], ".", headers[1], ",<", headers[0] + 1});
    return requested.empty() ? from_headers : cat({from_headers, ",", requested});
  }
  // One package has had several SONAMEs.
  const bool pins_abi = requested.empty() && !blamed.name.abi.empty();
  return pins_abi ? cat({"==", blamed.name.abi, ".*"}) : requested;
}

/// The releases of CUDA that have the file in a version that is allowed. Empty if there is none.
inline cuda_range releases_that_have(const blamed_library& blamed) {
  const cuda_range by_name = catalog::cuda_of(blamed.name);
  const constraint allowed =
      constraint::parse(constraint_to_install(blamed)).value_or(constraint{});
  const auto has_it = [&](int cuda) {
    return by_name.has_major(cuda) && catalog::has_release(*blamed.name.entry, allowed, cuda);
  };
  if (has_it(catalog::newest_major(blamed.releases))) return blamed.releases & by_name;
  if (blamed.cuda_was_given) return cuda_range::none();
  for (int cuda = catalog::newest_cuda; cuda >= catalog::oldest_cuda; --cuda) {
    if (has_it(cuda)) return cuda_range::of_major(cuda) & by_name;
  }
  return cuda_range::none();
}

/// "12", or "10.2" where the minor matters; empty for any release.
inline string release_to_install(cuda_range releases) {
  if (releases.unbounded()) return {};
  const int cuda = catalog::newest_major(releases);
  const bool minor_matters = cuda < first_split_cuda && releases.first == releases.last;
  return minor_matters ? cat({cuda, ".", releases.first_minor()}) : cat({cuda});
}

/// The wheel that has the file for those releases; empty if there is none.
inline string wheel_for(const catalog::entry& library, cuda_range releases) {
  int cuda = catalog::newest_major(releases);
  // Later wheels lack the file, and this one's serves any CUDA.
  if (library.wheels_below.known()) cuda = (std::min)(cuda, library.wheels_below[0]);
  if (catalog::cuda_11_wheels.has_major(cuda)) {
    // pip takes the last CUDA 11, in which the file may have another name.
    const strings in_wheel =
        catalog::suffixes(library, catalog::cuda_11_wheels, os::platform::posix);
    const strings wanted = catalog::suffixes(library, releases, os::platform::posix);
    if (!in_wheel.empty() && !contains(wanted, in_wheel[0])) return {};
  }
  return catalog::package_for(library, cuda);
}

/// The conda package that has the library for that CUDA, which may be 0; empty if none is known.
inline string conda_package_for(const blamed_library& blamed, int cuda) {
  const package_origin& origin = blamed.origin;
  const catalog::entry& library = *blamed.name.entry;
  const bool has_own = origin.manager == package_manager::conda && !origin.name.empty();
  if (has_own && (cuda == 0 || origin.name != conda_toolkit_package)) return origin.name;
  if (cuda != 0 && cuda < first_split_cuda && library.follows_cuda) return conda_toolkit_package;
  return text_before(library.conda, ' ');
}

/// Whether the copy at fault belongs to no package manager.
inline bool was_installed_by_hand(const blamed_library& blamed) {
  const bool is_among_wheels =
      blamed.from == source::site_packages || blamed.from == source::user_site;
  return !blamed.path.empty() && blamed.origin.manager == package_manager::none && !is_among_wheels;
}

inline fix manual_fix(const blamed_library& blamed, cuda_range releases, install_goal aim) {
  const bool upgrades = aim == install_goal::newer_copy;
  action_id action = upgrades ? fix_action::upgrade_from_archive : fix_action::install_from_archive;
  if (was_installed_by_hand(blamed))
    action = upgrades ? fix_action::upgrade_over : fix_action::install_over;
  return fix(action, {blamed.name.name, constraint_to_install(blamed), release_to_install(releases),
                      os::parent(blamed.path)});
}

inline bool uses_conda(const blamed_library& blamed) {
  return blamed.origin.manager == package_manager::conda ||
         (blamed.path.empty() && blamed.prefers_conda);
}

inline string constraint_on_wheel(const blamed_library& blamed) {
  const version& limit = blamed.name.entry->wheels_below;
  return limit.known() ? cat({"<", limit}) : constraint_to_install(blamed);
}

/// Names the package and the versions that would do. Empty if no package has the library.
inline fixes install_in_words(const blamed_library& blamed, cuda_range releases, install_goal aim) {
  const action_id verb =
      aim == install_goal::newer_copy ? fix_action::upgrade_package : fix_action::install_package;
  const string cuda = release_to_install(releases);
  const string in_conda =
      conda_package_for(blamed, releases.unbounded() ? 0 : catalog::newest_major(releases));
  if (uses_conda(blamed) && !in_conda.empty()) {
    const string allowed = in_conda == conda_toolkit_package ? "" : constraint_to_install(blamed);
    return {fix(verb, {conda_package_noun, in_conda, allowed, cuda})};
  }
  const string wheel = wheel_for(*blamed.name.entry, releases);
  if (wheel.empty()) return {};
  const fix install(verb, {wheel_noun, wheel, constraint_on_wheel(blamed), cuda});
  const strings colliding = wheels_that_collide(blamed.origin);
  if (colliding.empty()) return {install};
  return {fix(fix_action::remove_wheels, {join(colliding, " and ")}).followed_by(install)};
}

/// For a library that one of those CUDA releases has.
inline fixes fixes_from_packages(const blamed_library& blamed, cuda_range releases,
                                 install_goal aim) {
  const bool by_hand = was_installed_by_hand(blamed);
  fixes advice = blamed.packages ? blamed.packages->install(blamed, releases, aim)
                                 : install_in_words(blamed, releases, aim);
  if (by_hand || advice.empty()) advice.push_back(manual_fix(blamed, releases, aim));
  if (blamed.path.empty() || by_hand) advice.push_back(fix(fix_action::name_other_copy));
  return advice;
}

/// Gets a copy that suits the request.
inline fixes install_fixes(const blamed_library& blamed,
                           install_goal aim = install_goal::any_copy) {
  const library_name& library = blamed.name;
  const fix elsewhere(fix_action::name_other_copy);
  if (library.entry->is_driver) {
    if (blamed.packages) return blamed.packages->install(blamed, blamed.releases, aim);
    return {fix(fix_action::install_driver)};
  }
  if (is_visual_cpp_runtime(library.name)) return {fix(fix_action::install_visual_cpp_runtime)};
  if (!library.listed()) return {fix(fix_action::install_provider, {library.soname}), elsewhere};
  if (!library.soname.empty() && !catalog::cuda_of(*library.entry, library.abi)) {
    return {fix(fix_action::request_by_name, {library.name, library.soname}), elsewhere};
  }
  const cuda_range releases = releases_that_have(blamed);
  if (!releases.empty()) return fixes_from_packages(blamed, releases, aim);
  const action_id action =
      blamed.cuda_was_given ? fix_action::request_other_cuda : fix_action::request_other_release;
  return {fix(action,
              {library.name, constraint_to_install(blamed), release_to_install(blamed.releases)})};
}

/// The same, and leaves the copy that is there alone.
inline fixes fresh_install_fixes(blamed_library blamed) {
  blamed.path.clear();
  return install_fixes(blamed);
}

/// Empty if the file is in no package. `packages` may be null.
inline optional<fix> reinstall_package(const package_advice* packages, const package_origin& origin,
                                       const string& path) {
  if (packages) return packages->reinstall(origin, path);
  if (origin.manager == package_manager::none || origin.name.empty()) return std::nullopt;
  const string_view noun = origin.manager == package_manager::pip ? wheel_noun : conda_package_noun;
  return fix(fix_action::reinstall_package, {noun, origin.name, origin.release});
}

/// Restores the files of the copy that is there.
inline fix reinstall_fix(const blamed_library& blamed) {
  package_origin origin = blamed.origin;
  if (origin.manager == package_manager::conda) origin.name = conda_package_for(blamed, 0);
  if (const optional<fix> restore = reinstall_package(blamed.packages, origin, blamed.path))
    return *restore;
  return fix(fix_action::reinstall_library, {blamed.name.name, os::parent(blamed.path)});
}

CULOAD_END_DETAIL
