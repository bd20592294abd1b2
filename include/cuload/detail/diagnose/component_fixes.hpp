// How to get a tool, bitcode, a header or a static library that matches.
#pragma once

#include "install_fixes.hpp"

CULOAD_BEGIN_DETAIL

/// What the request allows, or else the minor of the library that it is to match.
inline std::string constraint_for(const unmet_component& unmet) {
  const version& model = unmet.wanted_release;
  if (!unmet.asked.allowed.empty() || model[1] < 0) return unmet.asked.allowed.str();
  const bool is_of_library = unmet.asked.wanted.row.rule == catalog::component_rule::of_library;
  if (is_of_library && model[2] >= 0) return cat({"==", model, ".*"});
  return cat({"==", model[0], ".", model[1], ".*"});
}

/// Empty if no package manager here is known to have it.
inline std::optional<fix> package_fix(const blamed_component& blamed) {
  const component& wanted = blamed.unmet.asked.wanted;
  const catalog::entry supplier = catalog::supplier_of(wanted);
  const packaging& known = blamed.packages;
  const std::string allowed = constraint_for(blamed.unmet);
  const bool is_of_library = wanted.row.rule == catalog::component_rule::of_library;
  // The toolkit's libraries have their headers in a package apart.
  std::string system_package(text_before(supplier.conda, ' '));
  if (is_of_library && supplier.follows_cuda && !system_package.empty()) system_package += "-dev";

  const bool uses_conda =
      blamed.prefers_conda || blamed.unmet.origin.manager == package_manager::conda;
  if (uses_conda && !system_package.empty() &&
      (blamed.cuda == 0 || blamed.cuda >= first_split_cuda)) {
    const std::string spec = system_package + specifier_of(clauses_for_package(allowed));
    return fix(fix_action::conda_install, {blamed.cuda == 0 ? "" : cat({blamed.cuda}), spec})
        .by(known.for_conda);
  }
  if (!known.dpkg_toolkit.empty() && !system_package.empty() && supplier.follows_cuda) {
    return fix(fix_action::apt_install, {system_package + known.dpkg_toolkit});
  }
  const int cuda = blamed.cuda == 0 ? catalog::newest_cuda : blamed.cuda;
  const bool has_one_wheel = wanted.row.rule == catalog::component_rule::any_cuda;
  const std::string wheel =
      has_one_wheel ? std::string(supplier.package) : catalog::package_for(supplier, cuda);
  const bool wheels_lack_it = is_of_library && wanted.row.kind == file_kind::static_library;
  if (wheel.empty() || cuda < wanted.row.wheels_from || wheels_lack_it) return std::nullopt;
  // A wheel with no CUDA in its name has one major after another.
  const bool needs_major = allowed.empty() && wanted.has_cuda_version() &&
                           blamed.cuda >= catalog::unsuffixed_wheels_from;
  return install_wheel(known, fix_action::pip_install, wheel,
                       needs_major ? cat({"==", cuda, ".*"}) : allowed);
}

/// Never empty.
inline fixes fixes_for(const blamed_component& blamed) {
  const unmet_component& unmet = blamed.unmet;
  const std::string& name = unmet.asked.wanted.name;
  if (unmet.why.kind == problem_kind::not_executable)
    return {fix(fix_action::make_executable, {unmet.why.file})};
  if (unmet.asked.file) return {fix(fix_action::name_other_file, {name})};

  const bool is_damaged = unmet.why.kind != problem_kind::not_found && !is_waivable(unmet.why);
  if (is_damaged && unmet.origin.manager == package_manager::pip) {
    return {reinstall_wheel(blamed.packages, unmet.origin.name, unmet.origin.release)};
  }
  if (is_damaged && unmet.origin.manager == package_manager::conda) {
    return {fix(fix_action::conda_reinstall, {unmet.origin.name}).by(blamed.packages.for_conda)};
  }
  const fix by_hand(fix_action::install_component,
                    {name, blamed.cuda == 0 ? "" : cat({blamed.cuda})});
  return {package_fix(blamed).value_or(by_hand), fix(fix_action::name_other_install)};
}

CULOAD_END_DETAIL
