// Reads the pins of installed wheels.
#pragma once

#include <cuload/detail/preload/requirement_hints.hpp>

#include "pins.hpp"

CULOAD_BEGIN_DETAIL

/// It has no files. Each of its extras pins one of the wheels of a CUDA release.
inline constexpr string_view toolkit_wheel = "cuda-toolkit";

/// For the release of a library that came with that minor of CUDA.
inline string toolkit_requirement(string_view extra, const version& cuda) {
  return cat({toolkit_wheel, "[", extra, "]==", cuda[0], ".", cuda[1], ".*"});
}

class package_advice;

struct wheels_of_library {
  vector<distribution> wheels;
  vector<pin> pins;  // on them, each once
};

/// What the wheels on a search path say of themselves. It is read once for each search.
struct wheel_index {
  vector<distribution> wheels;
  memo<const distribution*> by_name;  // the first of each canonical name
  optional<vector<pin>> pins;
  optional<vector<requirement>>
      of_toolkit;  // a package may require that one for each of its extras
  memo<wheels_of_library> by_library;
  memo<const package_advice*> advice;  // that the packages of one site share
};

inline wheel_index& index_of_wheels(search_context& search) {
  if (search.wheels) return *search.wheels;
  wheel_index& index = *(search.wheels = make<wheel_index>());
  for (const location* where : locations_with_wheels(search))
    index.wheels.append(distributions(search.directories, where->path, ""));
  for (const distribution& wheel : index.wheels)
    index.by_name.get(canonical_name(wheel.name), &wheel);
  return index;
}

inline const vector<distribution>& installed_wheels(search_context& search) {
  return index_of_wheels(search).wheels;
}

/// The first of that canonical name on the search path, which is the one that Python sees.
inline optional<distribution> installed_wheel(search_context& search, string_view name) {
  const distribution* const* wheel = index_of_wheels(search).by_name.find(name);
  if (!wheel) return std::nullopt;
  return **wheel;
}

/// Whether `need` may apply when one of `extras` is requested.
inline bool applies_with_any(const requirement& need, const strings& extras,
                             marker_environment environment) {
  // All the extras that a marker does not mention give one answer, so the first stands for them.
  // The exception is a search within the extra, as in "'blas' in extra".
  const string marker = canonical_name(need.marker);
  const bool searches_extra = contains(replaced(replaced(marker, "\t", ""), " ", ""), "inextra");
  bool has_tried_unmentioned = false;
  for (const string& extra : extras) {
    const bool is_mentioned = searches_extra || contains(marker, extra);
    if (!is_mentioned && std::exchange(has_tried_unmentioned, true)) continue;
    environment.extra = extra;
    if (need.applies_in(environment) != answer::no) return true;
  }
  return false;
}

/// The pins that a requirement of cuda-toolkit stands for; none if it is not installed as required.
inline vector<pin> pins_through_toolkit(search_context& search, const requirement& toolkit) {
  const optional<distribution> wheel = installed_wheel(search, toolkit_wheel);
  if (!wheel || !may_meet(wheel->release, toolkit.versions)) return {};
  vector<pin> pins;
  const marker_environment environment = environment_of(*wheel);
  optional<vector<requirement>>& needs = index_of_wheels(search).of_toolkit;
  if (!needs) needs = requirements_of(search.directories, *wheel);
  for (const requirement& need : *needs) {
    if (!applies_with_any(need, toolkit.extras, environment)) continue;
    for (const required_library& named : libraries_in(need)) {
      if (named.library) pins.push_back({"", need.name, named.library, named.cuda, need.versions});
    }
  }
  return pins;
}

inline vector<pin> pins_in(search_context& search, const requirement& need) {
  const bool is_toolkit = need.name == toolkit_wheel;
  vector<pin> pins;
  if (is_toolkit) pins = pins_through_toolkit(search, need);
  if (!pins.empty()) return pins;
  const auto is_in_package = [&](const catalog::entry& library) {
    return catalog::cuda_of_package(library, need.name) != 0;
  };
  for (required_library named : libraries_in(need)) {
    // cuQuantum's wheels share a directory, which is named after none of them.
    if (!named.library && !is_toolkit) named.library = find_if(catalog::libraries, is_in_package);
    if (!named.library) continue;
    pins.push_back({"", need.name, named.library, named.cuda, need.versions});
    if (!is_toolkit) continue;
    pins.back().package = catalog::package_for(*named.library, named.cuda);
    pins.back().versions.clear();
  }
  return pins;
}

/// The extra that a marker names, as in `extra == "and-cuda"`; empty if it names none.
inline string extra_in(string_view marker) {
  const string_view rest = trim(after(marker, "extra"), " =\"'");
  return canonical_name(rest.substr(0, rest.find_first_of("\"'")));
}

inline vector<pin> pins_of(search_context& search, const distribution& wheel) {
  vector<pin> pins;
  marker_environment environment = environment_of(wheel);
  for (const requirement& need : requirements_of(search.directories, wheel)) {
    environment.extra = string();
    if (need.applies_in(environment) == answer::no) environment.extra = extra_in(need.marker);
    if (need.applies_in(environment) == answer::no) continue;
    for (pin& found : pins_in(search, need)) {
      found.holder = canonical_name(wheel.name);
      found.extra = *environment.extra;
      pins.push_back(std::move(found));
    }
  }
  return pins;
}

/// Those of every wheel on the search path. This reads every METADATA, so it is only for advice.
inline const vector<pin>& installed_pins(search_context& search) {
  wheel_index& index = index_of_wheels(search);
  if (index.pins) return *index.pins;
  vector<pin> pins;
  for (const distribution& wheel : index.wheels) {
    if (canonical_name(wheel.name) != toolkit_wheel) pins.append(pins_of(search, wheel));
  }
  index.pins = std::move(pins);
  return *index.pins;
}

CULOAD_END_DETAIL
