// The commands that install the libraries which a program lacks.
#pragma once

#include "advice/actions.hpp"
#include "advice/wheel_fixes.hpp"
#include "link_names.hpp"

CULOAD_BEGIN_DETAIL

/// Whether another CUDA's wheel is installed that the pinned one would overwrite.
inline bool would_overwrite(search_context& search, const pin& held) {
  if (!has_word(catalog::wheels_share_directory, held.library->wheel)) return false;
  for (const location* where : locations_with_wheels(search)) {
    for (const distribution& wheel : wheels_of(search.directories, where->path, *held.library)) {
      if (canonical_name(wheel.name) != held.package) return true;
    }
  }
  return false;
}

/// The extra that requires all of `missing`; empty if there is none.
inline string extra_with(const program& user, const vector<library_name>& missing) {
  for (const pin& first : user.pins) {
    const auto is_in_extra = [&](const library_name& name) {
      return any_of(user.pins, [&](const pin& held) {
        return held.extra == first.extra && is_pin_on(held, *name.entry) && concerns(held, user);
      });
    };
    if (!first.extra.empty() && all_of(missing, is_in_extra)) {
      return first.extra;
    }
  }
  return {};
}

/// "tensorflow[and-cuda]==2.22.0", and the other packages' pins on the wheels that it brings, which
/// an installer would not look at. Empty if that could do harm.
inline strings requirements_with_extra(search_context& search, const program& user,
                                       const string& extra) {
  if (extra.empty() || !user.wheel || !is_from_usual_index(*user.wheel)) return {};
  const string own = canonical_name(user.wheel->name);
  strings requirements = {cat({own, "[", extra, "]==", user.wheel->release})};
  const vector<pin>& all = installed_pins(search);
  for (const pin& held : user.pins) {
    if (held.extra != extra) continue;
    const agreed_versions agreed = agree_on(held.package, "", all);
    if (agreed.conflict || would_overwrite(search, held)) return {};
    if (!can_be_met(joined(agreed.versions, held.versions))) return {};
    const string versions = specifier_of(agreed.versions);
    if (versions != specifier_of(held.versions)) requirements.push_back(held.package + versions);
  }
  return requirements;
}

/// An installer takes the newest release of a wheel that nothing pins, and that may need a newer
/// nvJitLink or cuBLAS than is installed. NVIDIA's own package knows which release came with those.
inline void match_installed_providers(search_context& search, const program& user,
                                      const library_name& name, fix& command) {
  constexpr string_view users_of_linker = "cufft cusolver cusparse";
  const string wheel = catalog::package_for(*name.entry, user.cuda);
  if (command.action != fix_action::pip_install || command.arguments[0] != wheel ||
      !has_word(users_of_linker, name.entry->wheel) || installed_wheel(search, toolkit_wheel))
    return;
  version minor;
  for (const string_view needed :
       split(has_word("cusolver", name.entry->wheel) ? "nvjitlink cublas" : "nvjitlink", " ")) {
    const optional<distribution> provider =
        installed_wheel(search, catalog::package_for(*catalog::find(needed), user.cuda));
    if (provider && (!minor.known() || leading_version(provider->release) < minor))
      minor = leading_version(provider->release);
  }
  const auto needs_newer = [&](const catalog::linked_code_row& row) {
    return row.at_least[0] == minor[0] && is_known_to_be_older(minor, row.at_least);
  };
  if (any_of(catalog::linked_code, needs_newer))
    command.arguments = strings{toolkit_requirement(name.entry->wheel, minor)};
}

/// Whether two of the libraries that a program lacks come with one step that takes no names.
inline bool are_one_step(const fix& one, const fix& other) {
  if (one.action != other.action) return false;
  if (one.action == fix_action::install_old_release) return one.arguments[1] == other.arguments[1];
  return one.action == fix_action::install_toolkit ||
         (sets_loader_path(one) && sets_loader_path(other));
}

/// One problem for all that one command installs.
inline vector<advised_problem> advise_on_missing(search_context& search,
                                                 const predicted_program& predicted,
                                                 const sorted_problems& sorted) {
  const program& user = predicted.user;
  const optional<fix> with_links = supply_link_names(search, predicted, sorted.not_installed);
  vector<advised_problem> advised;
  for (const library_name& name : sorted.not_installed) {
    fixes advice = for_unchanged_program(install_fixes(blame_for(search, user, name, nullptr)));
    match_installed_providers(search, user, name, advice[0]);
    const bool is_link = naming::is_link_name(name) && (!user.files.empty() || user.is_process);
    if (is_link && !user.is_from_conda)
      advice = {fix(fix_action::install_with_link_name,
                    {name.name, user.cuda == 0 ? "" : cat({user.cuda}), name.soname})};
    if (const optional<fix> link =
            is_link ? link_in_reach(search, predicted, name) : std::nullopt) {
      advice.prepend(*link);
    } else if (is_link && with_links) {
      advice = {*with_links};
    }
    if (advice[0].action == fix_action::install_from_archive && name.entry->follows_cuda &&
        sorted.not_installed.size() > 1)
      advice[0] = fix(fix_action::install_toolkit, {advice[0].arguments[2]});
    const auto merges = [&](advised_problem& other) {
      return are_one_step(advice[0], other.advice[0]) || merge_install(other.advice[0], advice[0]);
    };
    auto* merged = find_if(advised, merges);
    if (merged) {
      strings names = merged->what.names;
      names.push_back(name.name);
      merged->what.names = names;
      continue;
    }
    problem missing = problem(problem_kind::libraries_not_installed)
                          .saying(
                              "it needs {names:titles}[ for CUDA {expected}], which it will not "
                              "find[. What is installed is for CUDA {found}][. It asks for "
                              "{symbol}, and there is only {library}]")
                          .with_names({name.name});
    if (const int cuda = user.cuda != 0 ? user.cuda : major_of_names({name}))
      missing.expected = cat({cuda});
    if (sorted.other_cuda != 0) missing.found = cat({sorted.other_cuda});
    const library_file* other =
        find_copy(search, catalog::named(*name.entry), [&](const candidate& copy) {
          return !copy.file->error && copy.file->name.soname != name.soname;
        });
    if (other && sorted.other_cuda == 0)
      missing.with_symbol(name.soname).with_library(other->name.soname);
    advised.push_back({missing, std::move(advice)});
  }
  const bool is_one_install =
      advised.size() == 1 && advised[0].advice[0].action == fix_action::pip_install && !with_links;
  if (is_one_install && sorted.not_installed.size() > 1) {
    const strings with_extra =
        requirements_with_extra(search, user, extra_with(user, sorted.not_installed));
    fix& command = advised[0].advice[0];
    const fix whole = by(*command.tool, fix(fix_action::pip_install).with_arguments(with_extra));
    if (!with_extra.empty() && whole.tool) command = whole;
  }
  return advised;
}

CULOAD_END_DETAIL
