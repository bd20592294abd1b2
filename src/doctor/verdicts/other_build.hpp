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

/// Null if the program's framework is not listed.
inline const program_verdict* verdict_of_root(const vector<program_verdict>& programs,
                                              const program_verdict& judged) {
  return find_if(programs, [&](const program_verdict& other) {
    return other.predicted->user.name == root_of(*judged.predicted).name;
  });
}

/// The installed wheels that link a framework.
inline vector<const program*> extensions_of(const program_list& list, const program& root) {
  vector<const program*> extensions;
  for (const predicted_program& predicted : list.programs) {
    const program& user = predicted.user;
    if (predicted.host && predicted.host->name == root.name && user.wheel &&
        links_framework(user, root))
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
    const found_file* cudnn = find_if(other.outcome.files, [](const found_file& found) {
      return found.is_used && found.file->name.name == "cudnn";
    });
    if (!works || !cudnn || is_known_to_be_older(seen.driver.cuda, version{other.user.cuda}))
      continue;
    terms.shared_cuda = other.user.cuda;
    if (root.framework->shares_libraries)
      terms.shared_cudnn = facts_of(list.world->search, *cudnn->file).version;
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

/// The extensions that the framework's makers release with it, as far as they came from an index.
inline strings extensions_to_move(const packaging& known, const program& root) {
  strings names;
  for (const catalog::index_row& row : catalog::indexes) {
    for (const string_view name :
         split(has_word(row.packages, root.name) ? row.packages : "", " ")) {
      const distribution* wheel = name == root.name ? nullptr : find_wheel(known, name);
      if (wheel && direct_url_of(*wheel).empty()) names.push_back(name);
    }
  }
  return names;
}

/// Other extensions that require one release of the framework, so an installer can find theirs.
inline strings extensions_to_resolve(const program_list& list, const program& root) {
  strings names;
  for (const program* extension : extensions_of(list, root)) {
    const built_for wanted =
        framework_wanted_by(list.world->search.directories, *extension->wheel, *root.framework);
    if (wanted.is_required && any_of(wanted.versions, is_equality) &&
        is_from_usual_index(*extension->wheel) && !is_released_with(extension->name, root.name))
      names.push_back(extension->name);
  }
  return names;
}

/// The packages of the old build that an installer would keep. It takes 2.4.1+cpu for 2.4.1.
inline strings packages_to_remove(const packaging& known, const program& root,
                                  const catalog::build_row& build) {
  strings names;
  for (const distribution& wheel : known.installed) {
    const string name = canonical_name(wheel.name);
    if (framework_of(name) != root.framework) continue;
    const bool is_other_build =
        name != build.package &&
        (build.package != root.name || major_in_wheel_name(name) != 0 || ends_with(name, "-cpu"));
    const bool looks_the_same = name == build.package && root.framework->one_release.empty() &&
                                is_same_minor(wheel.release, build.release);
    if (is_other_build || looks_the_same) add_once(names, name);
  }
  for (const string& name : extensions_to_move(known, root)) {
    const bool is_pinned = contains(build.extensions, name + "==") && build.local_version.empty();
    if (!is_pinned || contains(find_wheel(known, name)->release, "+")) names.push_back(name);
  }
  return names;
}

/// Whether a package uses whichever CUDA's wheels are installed, as nvmath-python does.
inline bool follows_installed_cuda(const program& user) {
  const auto links_one = [](const library_file* file) { return linked_major(*file) != 0; };
  const auto is_for_other = [&](const pin& held) { return !concerns(held, user); };
  return !user.framework && !has_sure_pin(user) && none_of(user.files, links_one) &&
         any_of(user.pins, is_for_other);
}

/// A framework may load another CUDA's wheels in place of its own. One that another package needs
/// stays.
inline strings libraries_to_remove(const program_list& list, const packaging& known,
                                   const fix_trial& trial, const program& root) {
  const strings moving = extensions_to_move(known, root);
  const auto is_another_s = [&](const wheel_need& need) {
    const predicted_program* holder = list.find(need.holder);
    if (holder && follows_installed_cuda(holder->user)) return false;
    return need.holder != root.name && !contains(moving, need.holder) &&
           !is_library_wheel(need.holder);
  };
  strings names;
  for (const pin& held : root.pins) {
    if (concerns(held, root) && trial.now().is_installed(held.package) &&
        none_of(trial.needs_on(held.package), is_another_s))
      add_once(names, held.package);
  }
  return names;
}

/// For a build that brings none: the wheels of the libraries that the old one asks for, unless
/// there is a copy for the new one's CUDA.
inline strings libraries_to_add(const program_list& list, const program& root,
                                const catalog::build_row& build) {
  const predicted_program* old = list.find(root.name);
  if (brings_libraries(build) || !old) return {};
  search_context& search = list.world->search;
  program moved = root;
  moved.cuda = build.cuda;
  moved.pins.clear();
  strings wheels;
  for (const asked_library& asked : old->outcome.asked) {
    const catalog::entry& library = *head_name(asked.name).entry;
    const bool is_cudnn = library.name.view() == "cudnn";
    if (!asked.is_required || library.is_driver || (is_cudnn && build.linked_cudnn == 0)) continue;
    const library_name name =
        is_cudnn ? with_abi(library, build.linked_cudnn) : name_to_open(search, moved, library);
    const string wheel = catalog::package_for(library, build.cuda);
    if (!wheel.empty() && !usable_copy(search, name, build.cuda))
      add_once(wheels, is_cudnn ? cat({wheel, "==", build.linked_cudnn, ".*"}) : wheel);
  }
  return wheels;
}

inline fix after_removing(const installer& tool, const strings& names, const fix& command) {
  if (names.empty()) return command;
  return by(tool, fix(fix_action::pip_uninstall).with_arguments(names)).followed_by(command);
}

/// No installer is asked for these by name: an index may have none that suits, or a stranger's.
inline optional<fix> step_for_the_rest(const program_list& list, const fix_trial& trial,
                                       const program& root, const catalog::build_row& build,
                                       const fix& command) {
  strings moving = extensions_to_move(packaging_for(list.world->search, root), root);
  if (build.local_version.empty()) moving.append(extensions_to_resolve(list, root));
  strings names;
  for (const program* extension : extensions_of(list, root)) {
    const bool still_suits = is_same_minor(root.release, build.release) &&
                             (extension->cuda == 0 || extension->cuda == build.cuda);
    if (!still_suits && !contains(moving, extension->name)) add_once(names, extension->name);
  }
  for (const wheel_need& need : trial.broken_by(command, root.name)) {
    if (framework_of(need.wheel) == root.framework) add_once(names, need.holder);
  }
  if (names.empty()) return std::nullopt;
  return fix(fix_action::move_with_framework, {join(names, ", "), root.name});
}

/// The package that a program is, or that its file is of; empty if that is none of conda's.
inline string conda_package_of(directory_cache& directories, const program& user) {
  if (!user.is_one_file) return user.is_from_conda ? conda_name_of(user) : "";
  return conda_owner_of(directories, conda_prefix_for(directories, {user.name}), user.name);
}

/// conda-forge builds a package for each major, and its solver finds the release. Nothing says
/// which devices a build is for.
inline other_builds find_build_of_conda(search_context& search, const program& root,
                                        const string& name, const evidence& seen) {
  const installer& conda = packaging_for(search, root).for_conda;
  if (root.is_without_cuda && root.framework)
    return {{by(conda, fix(fix_action::conda_install, {"", name + any_cuda_build}))}};
  if (root.is_without_cuda) {
    // The solver would keep the project's other builds for the CPU, as that of libxgboost.
    strings specs = {""};
    for (const conda_record& record : conda_records(search.directories, conda.target)) {
      if (record.release == root.release && is_build_for_cpu(record))
        specs.push_back(record.name + any_cuda_build);
    }
    if (specs.size() == 1) return {};
    return {{by(conda, fix(fix_action::conda_install).with_arguments(specs))}};
  }
  if (!seen.driver.cuda.known() || root.cuda <= seen.driver.cuda[0]) return {};
  return {{by(conda, fix(fix_action::conda_install,
                         {seen.driver.cuda[0], name + (root.framework ? "" : any_cuda_build)}))}};
}

/// A package that has its CUDA only from NVIDIA's Python bindings takes those for the driver's.
inline other_builds find_older_bindings(search_context& search, const program& user,
                                        const evidence& seen) {
  const int cuda = seen.driver.cuda[0];
  const bool has_own_major = linked_major(search, user.files) != 0 || has_sure_pin(user) ||
                             major_in_wheel_name(user.name) != 0;
  if (!seen.driver.cuda.known() || user.cuda <= cuda || has_own_major ||
      major_of_bindings(search, *user.wheel) != user.cuda)
    return {};
  strings requirements;
  for (const string name : {"cuda-python", "cuda-bindings"}) {
    const string wanted = cat({name, "==", cuda, ".*"});
    const auto is_against = [&](const requirement& need) {
      return need.name == name &&
             !can_be_met(joined(need.versions, parse_requirement(wanted)->versions));
    };
    for (const distribution& wheel : installed_wheels(search)) {
      if (canonical_name(wheel.name) != "cuda-python" &&
          any_of(sure_requirements(search.directories, wheel), is_against))
        return {};
    }
    if (installed_wheel(search, name)) requirements.push_back(wanted);
  }
  return {{install_for(search, user, requirements)}};
}

/// Gives no fix if no build is known to suit. One on PyPI comes first, since its row is from the
/// wheel itself. `cuda` is the major that it has to be for, or 0.
inline other_builds find_other_builds(const program_list& list, const fix_trial& trial,
                                      const program& root, const evidence& seen, int cuda = 0) {
  if (!list.installed) return {};
  if (const string name = conda_package_of(list.world->search.directories, root); !name.empty())
    return find_build_of_conda(list.world->search, root, name, seen);
  if (!root.wheel) return {};
  if (!root.framework) return find_older_bindings(list.world->search, root, seen);
  const packaging& known = packaging_for(list.world->search, root);
  const installer& tool = known.for_wheels;
  // A project that has locked such a version names its index, and would get it again.
  const bool is_held = tool.project && contains(root.release, "+");
  if (tool.program == installer::kind::pip_into_directory || is_held) return {};
  build_terms terms = terms_for_build(list, root, seen);
  if (cuda != 0 && terms.shared_cuda != 0 && terms.shared_cuda != cuda) return {};
  if (cuda != 0) terms.shared_cuda = cuda;
  other_builds found;
  for (const bool is_from_pypi : {true, false}) {
    const catalog::build_row* build = choose_build(terms, is_from_pypi);
    if (!build) continue;
    // The makers' index has only their own packages.
    strings others = is_from_pypi ? extensions_to_resolve(list, root) : strings{};
    for (string& name : others) {
      const bool is_newer = leading_version(build->release) > terms.release;
      name = requirement_to_follow(name, find_wheel(known, name)->release, is_newer);
    }
    fix command = install_build(tool, *build, terms, extensions_to_move(known, root), others);
    if (leading_version(build->release) < leading_version(root.framework->takes_numpy_2_from) &&
        is_from_pypi && command.tool)
      command.with_arguments(strings{"numpy<2"});
    const strings libraries = libraries_to_add(list, root, *build);
    if (command.tool) command.with_arguments(libraries);
    if (root.cuda != build->cuda)
      command = after_removing(tool, libraries_to_remove(list, known, trial, root), command);
    command = after_removing(tool, packages_to_remove(known, root, *build), command);
    if (found.commands.empty()) {
      found.cuda = build->cuda;
      found.next_step = step_for_the_rest(list, trial, root, *build, command);
      // The way that leads to the old CUDA's wheels does not lead to the new one's.
      const bool loses_way = !root.is_without_cuda && root.cuda != build->cuda &&
                             !reaches_wheels(list.world->search, root, {});
      if (!found.next_step && (loses_way || !libraries.empty()))
        found.next_step = fix(fix_action::run_with_cuload, {"--for", root.name});
    }
    found.commands.push_back(command);
  }
  return found;
}

/// For a framework that cannot share an environment with another package: a build of it that takes
/// the libraries which are there.
inline optional<other_builds> find_build_that_shares(const program_list& list,
                                                     const fix_trial& trial,
                                                     const predicted_program& predicted,
                                                     const evidence& seen) {
  const program& user = predicted.user;
  if (!user.framework || !user.framework->shares_libraries || !user.wheel || user.is_from_conda ||
      !is_from_usual_index(*user.wheel))
    return std::nullopt;
  const build_terms terms = terms_for_build(list, user, seen);
  const catalog::build_row* build = choose_build(terms, /*is_from_pypi=*/true);
  if (!terms.shared_cudnn.known() || !build ||
      (build->cuda == user.cuda && is_same_minor(build->release, user.release)))
    return std::nullopt;
  other_builds found = find_other_builds(list, trial, user, seen);
  const bool needs_more = found.next_step && found.next_step->action != fix_action::run_with_cuload;
  if (found.commands.empty() || needs_more ||
      !trial.broken_by(found.commands.front(), user.name, 1).empty())
    return std::nullopt;
  if (!reaches_wheels(list.world->search, user, {}))
    found.next_step = run_command(*list.world, predicted);
  return found;
}

CULOAD_END_DETAIL
