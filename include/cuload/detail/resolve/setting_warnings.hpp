// Warns of each explicit setting that cannot be used, whether or not the search came to it. Without
// this, a typo in one would silently give another CUDA.
//
// What a program merely passes on is not explicit: sys.path, PYTHONPATH and the loader's search
// path have entries that do not exist on most machines.
#pragma once

#include <cuload/detail/search/off_path.hpp>

#include "resolution.hpp"

CULOAD_BEGIN_DETAIL

inline constexpr string_view path_variable = "CULOAD_PATH";
inline constexpr string_view library_variable_prefix = "CULOAD_LIBRARY_";

struct named_directory {
  path_setting setting;
  layout shape;
};

/// Those of CULOAD_PATH and of the program, in search order.
inline vector<named_directory> named_directories(const search_path& paths) {
  vector<named_directory> named;
  for (const search_step& step : access::data(paths)) {
    if (!step.directory.empty() && !step.may_be_absent) {
      named.push_back({{{}, unquoted(step.directory)}, layout_of(step)});
    }
    if (step.from != source::override || !step.directory.empty()) continue;
    const string value = os::variable_text(path_variable);
    for (const string_view directory : split(value, os::list_separator)) {
      named.push_back({{path_variable, unquoted(directory)}, layout::install});
    }
  }
  return named;
}

inline maybe_problem check_named_directory(directory_cache& directories,
                                           const named_directory& named) {
  const string& written = named.setting.written;
  if (written.empty()) return {};
  if (maybe_problem wrong = check_directory_name(written)) return wrong;
  if (named.shape == layout::wheels) return check_site_packages(directories, named.setting);
  return check_install(directories, named.setting);
}

/// Such a directory has its use, though it may have no library.
inline bool supplies_component(const resolution& outcome, const named_directory& named) {
  return any_of(outcome.components, [&](const found_component& file) {
    return starts_with(file.path, os::absolute(named.setting.written));
  });
}

inline void warn_of_named_directories(directory_cache& directories, resolution& outcome) {
  constexpr std::size_t most_explained = 8;
  std::size_t explained = 0;
  std::size_t unexplained = 0;
  for (const named_directory& named : named_directories(*outcome.paths)) {
    if (supplies_component(outcome, named)) continue;
    if (explained == most_explained) {
      // The rest are counted only if the search has listed them, so a long path stays cheap.
      if (directories.error_of(os::absolute(named.setting.written))) ++unexplained;
    } else if (maybe_problem wrong = check_named_directory(directories, named)) {
      outcome.warnings.push_back(*wrong);
      ++explained;
    }
  }
  if (unexplained == 0) return;
  outcome.warnings.push_back(problem(problem_kind::more_unusable_settings).with_found(unexplained));
}

inline bool is_explicit(source from) { return from == source::override || from == source::caller; }

/// Whether it would be a surprise that `chosen` is used, and not the copy in a named directory.
inline bool is_surprising(const rejected_file& refused, const found_library& chosen) {
  if (!is_explicit(refused.from) || refused.library != chosen.name) return false;
  if (chosen.source == source::process) return false;
  if (os::parent(refused.path) == os::parent(chosen.path)) return false;
  const reason why = reason_of(refused.why);
  if (why == reason::unreadable || why == reason::not_a_library || why == reason::truncated) {
    return true;
  }
  // People name several installs so that the compatible one is picked.
  if (is_explicit(chosen.source)) return false;
  return why != reason::wrong_cuda && why != reason::wrong_version && why != reason::stub;
}

inline void warn_of_broken_copies(resolution& outcome) {
  for (const planned_file& chosen : outcome.files) {
    for (const rejected_file& refused : outcome.rejected) {
      if (!is_surprising(refused, chosen.info)) continue;
      outcome.warnings.push_back(problem(problem_kind::setting_passed_over)
                                     .with_cause(refused.why)
                                     .with_file(chosen.info.path));
      break;
    }
  }
}

/// Whether this is the variable of a library in the catalog, or of a part of one.
inline bool is_catalogued_variable(const string& variable) {
  const string_view name = string_view(variable).substr(library_variable_prefix.size());
  for (const catalog::entry& library : catalog::libraries) {
    if (os::same_name(name, to_env_name(library.name))) return true;
  }
  for (const catalog::entry& pattern : catalog::patterns) {
    if (starts_with(os::folded(name), os::folded(to_env_name(pattern.name)))) return true;
  }
  return false;
}

/// The variable that an unknown one was probably meant to be; empty if none is near.
inline string meant_library_variable(string_view variable) {
  const string_view name = variable.substr(library_variable_prefix.size());
  if (os::same_name(name, "PATH")) return path_variable;
  optional<library_name> library = catalog::parse_name(name);
  if (!library) library = catalog::parse_name(catalog::nearest_name(name));
  return library ? override_variable(*library) : "";
}

/// Why a CULOAD_LIBRARY_<NAME> names no file that can be opened.
inline maybe_problem check_named_file(directory_cache& directories, const path_setting& setting) {
  if (maybe_problem wrong = check_directory_name(setting.written)) return wrong;
  os::file opened;
  const os::error error = opened.open(os::absolute(setting.written));
  if (opened.type == os::file_type::directory) {
    return problem_with(setting, problem_kind::setting_is_no_file);
  }
  if (!error || error.kind == os::error::exhausted) return {};
  if (error.kind == os::error::missing || error.kind == os::error::not_a_directory) {
    return explain_missing(directories, setting);
  }
  return problem_with(setting, problem_kind::setting_unreadable).with_error(error);
}

inline bool was_used(const string& variable, const resolution& outcome) {
  return any_of(outcome.files, [&](const planned_file& file) {
    return os::same_name(override_variable(file.name), variable);
  });
}

inline maybe_problem check_library_variable(directory_cache& directories, const string& variable,
                                            const resolution& outcome) {
  const string value = os::variable_text(variable);
  const path_setting setting = {variable, trim(value, quotes_and_blanks)};
  if (setting.written.empty() || was_used(variable, outcome)) return {};

  // A library outside the catalog has a variable too, and another request may ask for it.
  const library_name named = catalog::identify(os::file_name(setting.written));
  const bool was_read = outcome.blamed && os::same_name(outcome.blamed->variable, variable);
  if (was_read || is_catalogued_variable(variable) ||
      os::same_name(override_variable(named), variable)) {
    return check_named_file(directories, setting);
  }
  const string meant = named.listed() ? override_variable(named) : meant_library_variable(variable);
  return problem(problem_kind::unknown_library_variable).with_symbol(variable).with_expected(meant);
}

/// A variable that is a typo away from one of cuload's. Others may be a build's or a program's own.
inline maybe_problem check_other_variable(const string& variable) {
  constexpr string_view known_variables[] = {path_variable, "CULOAD_LENIENT", "CULOAD_DEBUG"};
  constexpr string_view short_prefix = "CULOAD_LIB_";
  const string name = to_env_name(variable);
  string meant;
  if (starts_with(name, short_prefix)) {
    meant = cat({library_variable_prefix, string_view(name).substr(short_prefix.size())});
  }
  for (const string_view known : known_variables) {
    if (os::same_name(variable, known)) return {};
    const bool has_near_length = name.size() <= known.size() + 1;
    if (has_near_length && catalog::edit_distance(name, known) <= 1) meant = known;
  }
  if (meant.empty() || os::variable_text(variable).empty()) return {};
  return problem(problem_kind::unknown_variable).with_symbol(variable).with_expected(meant);
}

inline void warn_of_variables(directory_cache& directories, resolution& outcome) {
  for (const string& variable : os::variable_names("CULOAD_")) {
    const bool names_library = starts_with(to_env_name(variable), library_variable_prefix);
    maybe_problem wrong = names_library ? check_library_variable(directories, variable, outcome)
                                        : check_other_variable(variable);
    if (wrong) outcome.warnings.push_back(*wrong);
  }
}

/// Whether a library that `where` could have supplied came from a later source.
inline bool was_passed_over(const location& where, const resolution& outcome) {
  return any_of(outcome.files, [&](const planned_file& file) {
    const source from = file.info.source;
    const bool is_later = from == source::user_site || from == source::system;
    return is_later && !file.name.entry->is_driver && where.may_supply(*file.name.entry);
  });
}

/// Variables such as CUDA_HOME are set for other programs too, and are often stale. So a wrong one
/// counts only where it may have changed the plan.
inline void warn_of_toolkit_variables(search_context& search, resolution& outcome) {
  for (const location* where : search.locations.reached().all()) {
    if (where->variable.empty() || !search.directories.error_of(where->path)) continue;
    if (!was_passed_over(*where, outcome)) continue;
    const string value = os::variable_text(where->variable);
    const path_setting setting = {where->variable, unquoted(value)};
    maybe_problem wrong = check_directory(search.directories, setting, where->path);
    if (wrong) outcome.warnings.push_back(*wrong);
  }
}

inline void warn_of_settings(search_context& search, resolution& outcome) {
  if (search.locations.includes(source::override)) warn_of_variables(search.directories, outcome);
  warn_of_named_directories(search.directories, outcome);
  warn_of_toolkit_variables(search, outcome);
  warn_of_broken_copies(outcome);
}

CULOAD_END_DETAIL
