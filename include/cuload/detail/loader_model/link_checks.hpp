// Whether one file links against another, and against the process's C library.
#pragma once

#include <cuload/detail/packages/release_facts.hpp>

#include "system_loader.hpp"

CULOAD_BEGIN_DETAIL

/// The newest GLIBC_x.y that a file needs; unknown if it needs none.
inline version glibc_needed(const image& headers) {
  version newest;
  for (const version_need& need : headers.version_needs) {
    const version stated = version::parse(after(need.name, "GLIBC_"));
    if (stated > newest && has_word(catalog::glibc_parts, need.library)) newest = stated;
  }
  return newest;
}

inline maybe_problem check_c_library(const snapshot& system, const library_file& file) {
  const version needed = glibc_needed(file.contents->headers);
  const version present = os::glibc_version();
  if (needed <= present || system.loaded_module(glibc_shim)) return {};
  const auto kind = present.known() ? problem_kind::glibc_too_old : problem_kind::glibc_absent;
  return problem_with(file, kind).with_expected(needed).with_found(present);
}

/// Of the symbol versions in `defined`, the newest in the series of `needed`, such as GLIBCXX_.
/// Empty if there is none.
inline strings newest_in_series(const strings& defined, string_view needed) {
  const string_view series = needed.substr(0, needed.rfind('_') + 1);
  strings newest;
  for (const string& name : defined) {
    if (!starts_with(name, series) || !version::parse(name.substr(series.size())).known()) continue;
    if (newest.empty() || natural_less(newest[0], name)) newest = {name};
  }
  return newest;
}

/// Whether `provider` defines each symbol version that `importer` needs of `soname`.
inline maybe_problem check_symbol_versions(const library_file& importer, const string& soname,
                                           const library_file& provider) {
  const strings& defined = provider.contents->headers.versions_defined;
  if (defined.empty()) return {};  // the loader only warns of a library with no versions at all
  for (const version_need& need : importer.contents->headers.version_needs) {
    if (need.library != soname || contains(defined, need.name)) continue;
    const auto kind = is_gnu_cxx_runtime(soname) ? problem_kind::cxx_runtime_too_old
                                                 : problem_kind::missing_symbol_version;
    return problem_with(provider, kind)
        .with_importer(importer.path)
        .with_symbol(need.name)
        .with_names(newest_in_series(defined, need.name));
  }
  return {};
}

/// The first symbol that `importer` takes from `soname` and that `provider` lacks; or empty.
/// With no SONAME, the importer does not link the library.
inline string first_missing_import(snapshot& system, const library_file& importer,
                                   const string& soname, const library_file& provider) {
  if (soname.empty())
    return loader_model::missing_unbound_import(system, importer, soname, provider);
  const strings& bound = system.files.imports(*importer.contents, soname);
  for (const string& symbol : bound) {
    if (!system.files.has_export(*provider.contents, symbol)) return symbol;
  }
  if (!bound.empty() || !provider.name.listed()) return {};
  return loader_model::missing_unbound_import(system, importer, soname, provider);
}

/// Whether `provider` has all that `importer` takes from `soname`.
inline maybe_problem check_link(snapshot& system, const library_file& importer,
                                const string& soname, library_file& provider) {
  if (!importer.contents || !provider.contents) return {};
  const string symbol = first_missing_import(system, importer, soname, provider);
  // After a failed read, a symbol may only seem to be missing.
  if (maybe_problem error = system.files.read_error(importer)) return error;
  if (maybe_problem error = system.files.read_error(provider)) return error;
  if (symbol.empty()) return check_symbol_versions(importer, soname, provider);

  problem missing = problem_with(provider, problem_kind::missing_symbol)
                        .with_importer(importer.path)
                        .with_symbol(symbol);
  const version& release = facts_of(system, provider).version;
  if (release.known()) missing.found = release.str();
  return missing;
}

/// The same for a library that is left to the system loader.
inline maybe_problem check_system_link(snapshot& system, const library_file& importer,
                                       const string& soname, library_file& provider) {
  if (!provider.contents || provider.error) return {};
  if (loader_model::must_export_imports(soname, provider)) {
    return check_link(system, importer, soname, provider);
  }
  return check_symbol_versions(importer, soname, provider);
}

CULOAD_END_DETAIL
