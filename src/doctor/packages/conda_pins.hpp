// The pins in a conda package's match specs.
#pragma once

#include <cuload/detail/components/conda_records.hpp>
#include <cuload/detail/packages/conda.hpp>

#include "advice/pins.hpp"

CULOAD_BEGIN_DETAIL

/// The versions in a match spec. "<13.0a0" is conda's way to leave out the pre-releases of 13.0.
inline version_clauses versions_in_spec(string_view spec) {
  const string written = replaced(text_before(after(spec, " "), ' '), "a0", "");
  scanner text = {written};
  version_clauses versions;
  if (contains(written, "|") || !take_versions(text, versions)) return {};
  return versions;
}

/// The library that a conda package is named after; null if there is none.
inline const catalog::entry* library_of_conda_package(string_view name) {
  for (const catalog::entry& library : catalog::libraries) {
    if (library.family.empty() && has_word(library.conda, name)) return &library;
  }
  return nullptr;
}

inline vector<pin> pins_in_specs(const string& holder, const strings& specs) {
  vector<pin> pins;
  for (const string& spec : specs) {
    const string_view name = text_before(spec, ' ');
    if (const catalog::entry* library = library_of_conda_package(name)) {
      pins.push_back({holder, name, library, 0, versions_in_spec(spec)});
    }
  }
  return pins;
}

CULOAD_END_DETAIL
