// How to get a tool, bitcode, a header or a static library that matches.
#pragma once

#include <cuload/detail/load_error/actions.hpp>
#include <cuload/detail/load_error/install_fixes.hpp>

#include "actions.hpp"
#include "solution.hpp"

CULOAD_BEGIN_DETAIL

/// What the request allows, or else the minor of the library that it is to match.
inline string constraint_for(const unmet_component& unmet) {
  const version& model = unmet.wanted_release;
  if (!unmet.asked.allowed.empty() || model[1] < 0) return unmet.asked.allowed.str();
  const bool is_of_library = unmet.asked.wanted.row.rule == catalog::component_rule::of_library;
  if (is_of_library && model[2] >= 0) return cat({"==", model, ".*"});
  return cat({"==", model[0], ".", model[1], ".*"});
}

/// The package of conda, or of the system, that has it; empty if there is none.
inline string system_package_for(const component& wanted) {
  const catalog::entry supplier = catalog::supplier_of(wanted);
  const string_view package = text_before(supplier.conda, ' ');
  // The toolkit's libraries have their headers in a package apart.
  const bool is_apart =
      wanted.row.rule == catalog::component_rule::of_library && supplier.follows_cuda;
  return cat({package, is_apart && !package.empty() ? "-dev" : ""});
}

/// Empty unless conda is the way to get it.
inline string conda_package_for(const blamed_component& blamed) {
  const bool uses_conda =
      blamed.prefers_conda || blamed.unmet.origin.manager == package_manager::conda;
  if (!uses_conda || (blamed.cuda != 0 && blamed.cuda < first_split_cuda)) return {};
  return system_package_for(blamed.unmet.asked.wanted);
}

struct wheel_to_install {
  string name;  // empty if no wheel has the component
  string allowed;
};

inline wheel_to_install wheel_for(const blamed_component& blamed) {
  const component& wanted = blamed.unmet.asked.wanted;
  const catalog::entry supplier = catalog::supplier_of(wanted);
  const int cuda = blamed.cuda == 0 ? catalog::newest_cuda : blamed.cuda;
  const bool wheels_lack_it = wanted.row.rule == catalog::component_rule::of_library &&
                              wanted.row.kind == file_kind::static_library;
  if (cuda < wanted.row.wheels_from || wheels_lack_it) return {};
  wheel_to_install wheel = {supplier.package, constraint_for(blamed.unmet)};
  if (wanted.row.rule != catalog::component_rule::any_cuda)
    wheel.name = catalog::package_for(supplier, cuda);
  // A wheel with no CUDA in its name has one major after another.
  const bool needs_major =
      wanted.has_cuda_version() && blamed.cuda >= catalog::unsuffixed_wheels_from;
  if (needs_major && wheel.allowed.empty()) wheel.allowed = cat({"==", cuda, ".*"});
  return wheel;
}

/// Empty if no package manager here is known to have it.
inline optional<fix> package_fix(const blamed_component& blamed) {
  if (blamed.packages) return blamed.packages->install(blamed);
  const string cuda = blamed.cuda == 0 ? "" : cat({blamed.cuda});
  if (const string package = conda_package_for(blamed); !package.empty()) {
    return fix(fix_action::install_package,
               {conda_package_noun, package, constraint_for(blamed.unmet), cuda});
  }
  const wheel_to_install wheel = wheel_for(blamed);
  if (wheel.name.empty()) return std::nullopt;
  return fix(fix_action::install_package, {wheel_noun, wheel.name, wheel.allowed, cuda});
}

/// Never empty.
inline fixes fixes_for(const blamed_component& blamed) {
  const unmet_component& unmet = blamed.unmet;
  const string& name = unmet.asked.wanted.name;
  if (unmet.why.kind == problem_kind::not_executable)
    return {fix(fix_action::make_executable, {unmet.why.file})};
  if (unmet.asked.file) return {fix(fix_action::name_other_file, {name})};

  const bool is_damaged = unmet.why.kind != problem_kind::not_found && !is_waivable(unmet.why);
  if (is_damaged) {
    if (const optional<fix> restore = reinstall_package(blamed.packages, unmet.origin, {}))
      return {*restore};
  }
  const fix by_hand(fix_action::install_component,
                    {name, blamed.cuda == 0 ? "" : cat({blamed.cuda})});
  return {package_fix(blamed).value_or(by_hand), fix(fix_action::name_other_install)};
}

CULOAD_END_DETAIL
