// What a program says that it needs: its pins and its CUDA major.
#pragma once

#include "advice/origins.hpp"
#include "advice/read_packaging.hpp"
#include "conda_pins.hpp"
#include "cuda_use.hpp"
#include "frameworks.hpp"

CULOAD_BEGIN_DETAIL

inline int major_in_pins(search_context& search, const vector<pin>& pins) {
  vector<required_library> sure;
  vector<required_library> all;
  for (const pin& held : pins) {
    if (held.cuda == 0) continue;
    all.push_back({held.library, held.cuda});
    if (held.extra.empty()) sure.push_back(all.back());
  }
  if (const int cuda = common_major(sure)) return cuda;
  return likeliest_major(search, all);
}

/// A package that calls CUDA through NVIDIA's Python bindings has their major.
inline int major_of_bindings(search_context& search, const distribution& wheel) {
  if (canonical_name(wheel.name) == "cuda-bindings") return leading_version(wheel.release)[0];
  for (const requirement& need : requirements_of(search.directories, wheel)) {
    if (!has_word("cuda-bindings cuda-python", need.name) || contains(need.marker, "extra"))
      continue;
    if (const optional<distribution> bindings = installed_wheel(search, need.name))
      return (std::max)(leading_version(bindings->release)[0], 0);
  }
  return 0;
}

/// Those that surely apply on this machine, with that extra or with none.
inline vector<requirement> sure_requirements(directory_cache& directories,
                                             const distribution& wheel, const string& extra = {}) {
  marker_environment environment = environment_of(wheel);
  environment.extra = extra;
  vector<requirement> needs = requirements_of(directories, wheel);
  needs.remove_if(
      [&](const requirement& need) { return need.applies_in(environment) != answer::yes; });
  return needs;
}

inline bool surely_requires(directory_cache& directories, const distribution& wheel,
                            string_view package, const string& extra = {}) {
  marker_environment environment = environment_of(wheel);
  environment.extra = extra;
  return any_of(requirements_of(directories, wheel), [&](const requirement& need) {
    return need.name == package && need.applies_in(environment) == answer::yes;
  });
}

/// A package such as transformer-engine has its code for each CUDA in a wheel named after it. Empty
/// if it has none, or one is installed. The first serves unless another's runtime is installed.
inline string absent_build_of(search_context& search, const distribution& wheel) {
  const string& metadata = metadata_of(search.directories, wheel);
  if ((!contains(metadata, "cu1") && !contains(metadata, "-cuda")) || !is_from_usual_index(wheel))
    return {};
  const string stem = canonical_name(wheel.name) + "-cu";
  string chosen;
  for (const requirement& need : requirements_of(search.directories, wheel)) {
    if (!starts_with(need.name, stem)) continue;
    // As in X-cu12, X-cuda12x, X-cuda-12 and X-cuda.
    const string_view rest = trim(string_view(need.name).substr(stem.size()), "da-x");
    if (!only(rest, digits) || need.applies_in(environment_of(wheel)) == answer::no) continue;
    if (installed_wheel(search, need.name)) return {};
    const int cuda = rest.empty() ? 0 : static_cast<int>(leading_number(rest.substr(0, 2)));
    if (chosen.empty() ||
        (cuda != 0 && installed_wheel(search, catalog::package_for(catalog::runtime(), cuda))))
      chosen = need.name + specifier_of(need.versions);
  }
  return chosen;
}

/// The firmest evidence comes first. `user.cuda` may have the major of its conda record.
inline int major_of_program(search_context& search, const program& user) {
  if (const int cuda = linked_major(search, user.files)) return cuda;
  if (user.cuda != 0) return user.cuda;
  if (const int cuda = user.wheel ? major_in_wheel_name(user.wheel->name) : 0) return cuda;
  if (const int cuda = major_in_pins(search, user.pins)) return cuda;
  for (const library_file* file : user.files) {
    if (const int cuda = major_in_contents(search, *file)) return cuda;
  }
  return user.wheel ? major_of_bindings(search, *user.wheel) : 0;
}

/// The record's file is called NAME-VERSION-BUILD.json.
inline string build_of(const conda_record& record) {
  return replaced(record.path.substr(record.path.rfind('-') + 1), ".json", "");
}

inline void take_conda_record(const conda_record& record, program& user) {
  const strings specs = conda_dependencies(record);
  user.is_from_conda = true;
  user.conda_build = build_of(record);
  if (user.cuda == 0) user.cuda = major_in_specs(specs);
  for (pin& held : pins_in_specs(record.name, specs)) user.pins.push_back(std::move(held));
}

/// conda installs a wheel's metadata too, but it is conda's own record that was followed.
inline void read_pins(search_context& search, const distribution& wheel, program& user) {
  if (installer_name(search.directories, wheel) != "conda") {
    user.pins = pins_of(search, wheel);
    return;
  }
  user.is_from_conda = true;
  const string prefix = conda_prefix_for(search.directories, {wheel.directory});
  for (const conda_record& record : conda_records(search.directories, prefix)) {
    const bool is_its_own = user.framework ? framework_of(record.name) == user.framework
                                           : canonical_name(record.name) == user.name;
    if (is_its_own) take_conda_record(record, user);
  }
}

CULOAD_END_DETAIL
