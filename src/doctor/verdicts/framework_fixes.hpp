// The problems and the fixes of a package that does not go with its framework.
#pragma once

#include "advice/actions.hpp"
#include "advice/builds.hpp"
#include "advice/wheel_fixes.hpp"
#include "blame.hpp"

CULOAD_BEGIN_DETAIL

inline fix install_for(search_context& search, const program& user, const strings& requirements) {
  const packaging& known = packaging_for(search, user);
  return by(known.for_wheels, fix(fix_action::pip_install).with_arguments(requirements));
}

/// For another release of a package that may be installed. The public index may have a stranger's
/// package of a private one's name.
inline fix meet_requirement(search_context& search, const program& user,
                            const string& requirement) {
  const string name = package_in(requirement);
  const optional<distribution> wheel = installed_wheel(search, name);
  if (wheel && !is_from_usual_index(*wheel))
    return fix(fix_action::install_from_its_source, {requirement, name});
  return install_for(search, user, {requirement});
}

inline string package_of(const program& framework) {
  return framework.wheel ? canonical_name(framework.wheel->name) : framework.name;
}

/// In a conda match spec, after the name.
inline constexpr string_view any_cuda_build = "=*=*cuda*";

inline string conda_name_of(const program& framework) {
  if (framework.name == "jax") return "jaxlib";
  return framework.name == "torch" ? "pytorch" : framework.name;
}

/// If so, each source of the framework has a build of the extension too.
inline bool is_released_with(string_view extension, string_view framework) {
  return any_of(catalog::indexes, [&](const catalog::index_row& row) {
    return has_word(row.packages, extension) && has_word(row.packages, framework);
  });
}

/// As "torchaudio==2.10.0"; empty if data/builds.toml has none for that very release.
inline string release_made_for(string_view extension, const program& host) {
  for (const catalog::build_row& build : catalog::builds) {
    if (build.framework != host.name || build.release != text_before(host.release, '+')) continue;
    for (const string_view pinned : split(build.extensions, " ")) {
      if (package_in(pinned) == extension) return pinned;
    }
  }
  return {};
}

/// Another release of a framework's plug-in may need other libraries. If its extra has brought the
/// present ones, and no other framework uses them, this is the requirement that brings those.
inline strings libraries_for_release(search_context& search, const program& user,
                                     const string& release) {
  const auto is_installed = [&](const pin& held) {
    return installed_wheel(search, held.package).has_value();
  };
  const auto is_other_framework = [&](const distribution& wheel) {
    return framework_of(wheel.name) && framework_of(wheel.name) != user.framework;
  };
  if (none_of(user.pins, is_installed) || any_of(installed_wheels(search), is_other_framework))
    return {};
  for (const catalog::build_row& build : catalog::builds) {
    if (build.framework != user.name || build.cuda != user.cuda || build.extras.empty()) continue;
    const optional<distribution> front = installed_wheel(search, build.package);
    if (front && front->release == release) return {requirement_for(build, release)};
  }
  return {};
}

/// An extension that is released with its framework has to come from the same place.
inline optional<fix> get_as_host_came(search_context& search, const program& user,
                                      const program& host) {
  if (!user.wheel || (user.is_from_conda && !host.is_from_conda) || host.is_without_cuda ||
      !is_released_with(user.name, host.name))
    return std::nullopt;
  installer tool = packaging_for(search, user).for_wheels;
  if (host.is_from_conda) {
    // Left to itself, the solver may take a build of the framework for the CPU.
    const fix install = by(
        packaging_for(search, host).for_conda,
        fix(fix_action::conda_install, {"", user.name + (user.is_from_conda ? any_cuda_build : ""),
                                        conda_name_of(host) + any_cuda_build}));
    if (user.is_from_conda) return install;
    return by(tool, fix(fix_action::pip_uninstall, {user.name})).followed_by(install);
  }
  const string_view variant = after(host.release, "+");
  tool.source = index_for(user.name, variant);
  const bool is_known =
      host.wheel && direct_url_of(*host.wheel).empty() && variant.empty() == tool.source.empty();
  if (!is_known) return std::nullopt;
  const string twin = release_made_for(user.name, host);
  if (!twin.empty() && twin != cat({user.name, "==", text_before(user.release, '+')}) &&
      (!tool.project || variant.empty()))
    return by(tool, fix(fix_action::pip_install, {twin}));
  if (tool.project || variant == after(user.release, "+")) return std::nullopt;
  return by(tool, fix(fix_action::pip_reinstall,
                      {cat({user.name, "==", text_before(user.release, '+')})}));
}

/// For X-cu12 that has overwritten the files of X-cu13, which suits the framework. Another package
/// may require both.
inline optional<fix> restore_build_for_host(const program_list& list, const program& user,
                                            const program& host) {
  search_context& search = list.world->search;
  const string name = replaced(user.name, cat({"-cu", user.cuda}), cat({"-cu", host.cuda}));
  const optional<distribution> other = installed_wheel(search, name);
  if (name == user.name || !other || !find_rival_build(*list.installed, *other))
    return std::nullopt;
  return reinstall_wheel(packaging_for(search, user), name, other->release);
}

/// The other build may have left files that Python takes first, so it goes.
inline fix restore_overwritten(const packaging& known, const problem& overwritten,
                               const string& release) {
  return by(known.for_wheels, fix(fix_action::pip_uninstall, {overwritten.found}))
      .followed_by(reinstall_wheel(known, overwritten.expected, release));
}

/// A framework lacks its libraries, and has overwritten its own build for those that are installed.
inline optional<advised_problem> advise_on_replaced_build(const program_list& list,
                                                          const program& user, int cuda) {
  if (!user.framework || cuda == 0) return std::nullopt;
  for (const distribution& wheel : list.installed->visible) {
    if (framework_of(wheel.name) != user.framework || major_in_wheel_name(wheel.name) != cuda)
      continue;
    const maybe_problem damage = check_framework_files(*list.installed, *user.framework, wheel);
    if (!damage || damage->kind != problem_kind::overwritten_by_wheel) continue;
    const packaging& known = packaging_for(list.world->search, user);
    return advised_problem{*damage, {restore_overwritten(known, *damage, wheel.release)}};
  }
  return std::nullopt;
}

/// conda has built its extensions for its own build of the framework, in whose place pip has put
/// another.
inline fix restore_framework_of_conda(search_context& search, const program& user,
                                      const program& host) {
  const installer& conda = packaging_for(search, user).for_conda;
  const string name = conda_name_of(host);
  const bool has_record = any_of(conda_records(search.directories, conda.target),
                                 [&](const conda_record& record) { return record.name == name; });
  return by(packaging_for(search, host).for_wheels,
            fix(fix_action::pip_uninstall, {package_of(host)}))
      .followed_by(by(conda, has_record
                                 ? fix(fix_action::conda_reinstall, {name})
                                 : fix(fix_action::conda_install, {"", name + any_cuda_build})));
}

/// For the release of an extension that goes with another of its framework. A much earlier or later
/// one may set no bound on the framework, and an installer would take that.
inline string requirement_to_follow(const string& extension, const string& release,
                                    bool framework_is_newer) {
  return cat({extension, framework_is_newer ? ">=" : "<=", release});
}

/// `moving` counts the framework's extensions if all of them want the same other releases, and is
/// otherwise 0.
inline fixes fixes_for_other_release(search_context& search, const program& user,
                                     const string& name, const built_for& wanted,
                                     const program& host, std::size_t moving) {
  const fix other_build(fix_action::use_build_for_framework, {name, host.name, host.release});
  if (const optional<fix> command =
          host.is_from_conda ? get_as_host_came(search, user, host) : std::nullopt)
    return {*command};
  if (host.is_from_conda || !wanted.excludes(host.release)) return {other_build};
  const fix other_host =
      install_for(search, user, {package_of(host) + specifier_of(wanted.versions)});
  const distribution* own = find_wheel(packaging_for(search, user), name);
  const bool can_ask = own && is_from_usual_index(*own) && !contains(host.release, "+");
  // With several, it is the framework that has moved, and one command puts it back.
  const bool has_host_moved = moving > 1 && !contains(host.release, "+");
  if (!wanted.is_required || !can_ask)
    return has_host_moved ? fixes{other_host, other_build} : fixes{other_build, other_host};
  // Unless that is known, the installer looks for a release of the extension that requires this
  // one.
  const bool is_newer = leading_version(host.release) > lower_bound_of(wanted.versions);
  string requirement = release_made_for(name, host);
  // As torchaudio, which has the number of its torch.
  const bool has_same_numbers = any_of(wanted.versions, [&](const version_clause& clause) {
    return is_exact(clause) && clause.operand == own->release;
  });
  if (requirement.empty() && has_same_numbers) requirement = cat({name, "==", host.release});
  const bool may_not_exist = requirement.empty();
  if (may_not_exist) requirement = requirement_to_follow(name, own->release, is_newer);
  const fix follow =
      install_for(search, user, {requirement, cat({package_of(host), "==", host.release})});
  return has_host_moved || (may_not_exist && moving == 1) ? fixes{other_host, follow}
                                                          : fixes{follow, other_host};
}

/// How many extensions a framework has, if all are for the releases of it that `user` is for;
/// otherwise 0.
inline std::size_t count_if_all_want(const program_list& list, const program& user,
                                     const program& host, const string& releases) {
  std::size_t count = 0;
  for (const predicted_program& other : list.programs) {
    if (other.host != &host || !links_framework(other.user, host)) continue;
    const auto is_for_them = [&](const problem& warning) {
      return warning.kind == problem_kind::built_for_other_framework &&
             warning.expected == releases;
    };
    if (other.user.name != user.name && none_of(other.outcome.warnings, is_for_them)) return 0;
    ++count;
  }
  return count;
}

/// Empty unless that is what the problem comes to.
inline optional<advised_problem> advise_on_extension(const program_list& list,
                                                     const predicted_program& predicted,
                                                     const problem& wrong) {
  search_context& search = list.world->search;
  const program& user = predicted.user;
  const bool is_of_release = wrong.kind == problem_kind::built_for_other_framework;
  const bool is_of_major = wrong.kind == problem_kind::framework_has_other_cuda;
  const bool is_of_variant = is_of_major || wrong.kind == problem_kind::built_without_cuda;
  const bool is_under_pips = user.is_from_conda && predicted.host && predicted.host->wheel &&
                             !predicted.host->is_from_conda &&
                             links_framework(user, *predicted.host);
  if (is_under_pips && (is_of_major || is_of_release || framework_at_odds(search, wrong))) {
    return advised_problem{
        problem(problem_kind::built_for_other_framework)
            .saying("it is built for conda's {library}, and pip's is installed: {cause}")
            .with_library(predicted.host->name)
            .with_cause(wrong),
        {restore_framework_of_conda(search, user, *predicted.host)}};
  }
  if (is_of_variant && predicted.host &&
      !check_release_of_host(search.directories, user, *predicted.host)) {
    if (const optional<fix> command = get_as_host_came(search, user, *predicted.host))
      return advised_problem{wrong, {*command}};
    if (const optional<fix> command = restore_build_for_host(list, user, *predicted.host))
      return advised_problem{wrong, {*command}};
  }
  const catalog::framework_row* row =
      is_of_release || is_of_major ? predicted.host->framework : framework_at_odds(search, wrong);
  if (!row) return std::nullopt;

  const optional<distribution> owner =
      user.wheel ? user.wheel : owner_of(search.directories, wrong.importer);
  const built_for wanted =
      owner ? framework_wanted_by(search.directories, *owner, *row) : built_for{};
  const program* host =
      find_if(list.frameworks, [&](const program& other) { return other.framework == row; });
  if (!host) {
    return advised_problem{
        wrong, {install_for(search, user, {row->name + specifier_of(wanted.versions)})}};
  }
  if (is_of_major && !wanted.excludes(host->release)) return std::nullopt;
  // It is there, and the process had not loaded it yet.
  const string beside_host = host->files.empty() ? "" : host->files.front()->directory();
  const string name = owner ? canonical_name(owner->name) : user.name;
  if (is_absence(wrong) && os::identify(os::join(beside_host, wrong.library)))
    return advised_problem{wrong, {fix(fix_action::import_first, {host->name, name})}};
  const problem mismatch =
      built_for_other_release(wanted, *host, is_of_release ? maybe_problem() : wrong);
  const std::size_t moving = count_if_all_want(list, user, *host, mismatch.expected);
  return advised_problem{mismatch,
                         fixes_for_other_release(search, user, name, wanted, *host, moving)};
}

/// An index gives the file for this Python. A wheel's URL or path would give the same one again.
inline optional<fix> reinstall_for_python(search_context& search, const program& user) {
  if (user.is_from_conda || !is_from_usual_index(*user.wheel)) return std::nullopt;
  return reinstall_wheel(packaging_for(search, user), user.wheel->name, user.wheel->release);
}

/// For what was seen to fail, and that the model does not explain.
inline fixes fixes_for_seen_failure(const program_list& list, const predicted_program& predicted,
                                    const problem& wrong) {
  const program& user = predicted.user;
  search_context& search = list.world->search;
  if (!wrong.file.empty())
    return {
        predicted.outcome.likely_cure.value_or(fix(fix_action::use_build_for_python, {user.name}))};
  if (!wrong.importer.empty())
    return {fix(fix_action::import_first, {user.name, wrong.importer}),
            fix(fix_action::use_two_processes)};
  if (predicted.import->is_too_old && user.wheel && is_from_usual_index(*user.wheel))
    return {install_for(search, user, {cat({user.name, ">", user.release})})};
  const string code = "import " + join(user.modules, ", ");
  const string& python = list.world->environment.program;
  // A complaint comes after the import, which alone would show nothing.
  fixes advice = {predicted.import->complaint.empty() && !predicted.import->is_starting
                      ? fix(fix_action::see_import_error, {python, code, call_operator_for(python)})
                      : fix(fix_action::mend_or_replace, {user.name})};
  if (predicted.outcome.likely_cure) advice.prepend(*predicted.outcome.likely_cure);
  const optional<distribution> numpy = installed_wheel(search, "numpy");
  if (wrong.symbol == "numpy" && numpy) {
    const bool is_too_new = leading_version(numpy->release)[0] >= 2;
    advice.prepend(install_for(search, user, {is_too_new ? "numpy<2" : "numpy>=2"}));
  }
  return advice;
}

CULOAD_END_DETAIL
