// For a framework whose build does not suit the driver or a device, or has no CUDA: the commands
// that put another in its place, with its extensions.
#pragma once

#include "advice/builds.hpp"
#include "advice/trial.hpp"
#include "verdicts.hpp"

CULOAD_BEGIN_DETAIL

/// The framework that a package is an extension of, or else the package itself.
inline const program& root_of(const predicted_program& predicted) {
  return predicted.host ? *predicted.host : predicted.user;
}

/// The installed wheels that link a framework, and that an index has.
inline vector<const program*> extensions_of(const program_list& list, const program& root) {
  vector<const program*> extensions;
  for (const predicted_program& predicted : list.programs) {
    const program& user = predicted.user;
    if (predicted.host && predicted.host->name == root.name && user.wheel &&
        links_framework(user, root) && direct_url_of(*user.wheel).empty())
      extensions.push_back(&user);
  }
  return extensions;
}

inline build_terms terms_for_build(const program_list& list, const program& root,
                                   const evidence& seen) {
  build_terms terms = {root.framework->name,
                       leading_version(root.release),
                       python_version_of_site(root.site),
                       seen.driver.cuda,
                       {}};
  for (const found_device& gpu : seen.devices) {
    if (gpu.capability.known()) terms.devices.push_back(terms_for(gpu.capability, {}).arch);
  }
  for (const predicted_program& other : list.programs) {
    const bool works = other.outcome.problems.empty() && root_of(other).name != root.name;
    const bool has_cudnn = any_of(other.outcome.files, [](const found_file& found) {
      return found.is_used && found.file->name.name == "cudnn";
    });
    if (works && has_cudnn && other.user.cuda <= seen.driver.cuda[0])
      terms.shared_cuda = other.user.cuda;
  }
  for (const program* extension :
       root.is_without_cuda ? extensions_of(list, root) : vector<const program*>{}) {
    if (extension->cuda != 0) terms.shared_cuda = extension->cuda;
  }
  return terms;
}

inline bool is_same_minor(string_view one, string_view other) {
  return major_and_minor(leading_version(one)) == major_and_minor(leading_version(other));
}

/// What is installed of the old build, and would be in the new one's way. An installer
/// takes 2.4.1+cpu for 2.4.1, and leaves another CUDA's wheels, which a framework may load in place
/// of its own.
inline strings remains_of(const program_list& list, const fix_trial& trial, const program& root,
                          const catalog::build_row& build) {
  strings own;
  strings remains;
  for (const distribution& wheel : list.installed->visible) {
    const string name = canonical_name(wheel.name);
    const bool is_cpu_twin = name == cat({root.name, "-cpu"});
    if (framework_of(name) != root.framework && !is_cpu_twin) continue;
    own.push_back(name);
    const bool is_other_package =
        name != build.package &&
        (build.package != root.name || major_in_wheel_name(name) != 0 || is_cpu_twin);
    const bool is_same_release = is_same_minor(wheel.release, build.release);
    if (is_other_package ||
        (is_same_release && name == build.package && root.framework->one_release.empty()))
      remains.push_back(name);
  }
  for (const program* extension : extensions_of(list, root)) {
    own.push_back(extension->name);
    const bool is_pinned = contains(build.extensions, extension->name + "==");
    const bool stays_usable = is_same_minor(root.release, build.release) &&
                              (root.is_without_cuda || root.cuda == build.cuda);
    if (contains(extension->release, "+") || !build.local_version.empty() ||
        (!is_pinned && !stays_usable))
      remains.push_back(extension->name);
  }
  for (const pin& held : root.cuda == build.cuda ? vector<pin>{} : root.pins) {
    const auto is_another_s = [&](const wheel_need& need) {
      return !contains(own, need.holder) && need.holder != root.name &&
             !is_library_wheel(need.holder);
    };
    if (concerns(held, root) && trial.now().is_installed(held.package) &&
        none_of(trial.needs_on(held.package), is_another_s))
      add_once(remains, held.package);
  }
  return remains;
}

/// None if no build is known to suit. One on PyPI comes first, since its row is from the wheel
/// itself.
inline fixes fixes_by_other_build(const program_list& list, const fix_trial& trial,
                                  const program& root, const evidence& seen) {
  if (!root.framework || !root.wheel || !list.installed) return {};
  const packaging& known = packaging_for(list.world->search, root);
  if (root.is_from_conda) {
    if (root.cuda <= seen.driver.cuda[0]) return {};
    const string package = root.name == "torch" ? "pytorch" : root.name;
    return {by(known.for_conda, fix(fix_action::conda_install, {seen.driver.cuda[0], package}))};
  }
  if (known.for_wheels.program == installer::kind::pip_into_directory) return {};
  const build_terms terms = terms_for_build(list, root, seen);
  strings extensions;
  for (const program* extension : extensions_of(list, root)) extensions.push_back(extension->name);
  fixes advice;
  for (const bool is_from_pypi : {true, false}) {
    const catalog::build_row* build = choose_build(terms, is_from_pypi);
    if (!build) continue;
    // With --for, the others are not in the list.
    for (const string_view pinned : split(build->extensions, " ")) {
      const distribution* wheel = find_wheel(known, package_in(pinned));
      if (wheel && direct_url_of(*wheel).empty()) add_once(extensions, package_in(pinned));
    }
    fix command = install_build(known.for_wheels, *build, terms, extensions);
    const strings remains = remains_of(list, trial, root, *build);
    if (!remains.empty()) {
      const installer& remover = known.for_wheels;
      command =
          by(remover, fix(fix_action::pip_uninstall).with_arguments(remains)).followed_by(command);
    }
    if (const optional<fix> tried = trial.attempt(known, command, {}).command)
      advice.push_back(*tried);
  }
  return advice;
}

CULOAD_END_DETAIL
