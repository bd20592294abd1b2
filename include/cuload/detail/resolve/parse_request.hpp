// From a request, as its author wrote it, to a goal.
#pragma once

#include <cuload/detail/base/escape.hpp>

#include "goal.hpp"

CULOAD_BEGIN_DETAIL

/// Majors are kept in a 64-bit set.
inline constexpr int cuda_major_limit = 64;

/// Reads "12", "12.9.1", "12.x", "cu12" or "cu129". Unknown if it is none of these.
inline version parse_cuda(string_view written) {
  const string text = lower(trim(written));
  const string_view prefix = leading(text, "cuda -v");
  string_view number = string_view(text).substr(prefix.size());
  if (ends_with(number, ".x") || ends_with(number, ".*")) number.remove_suffix(2);
  if (ends_with(number, "x")) number.remove_suffix(1);
  version cuda = version::parse(number);
  const bool lacks_its_dot = !prefix.empty() && cuda[1] < 0 && cuda[0] >= 90;
  if (lacks_its_dot) cuda = version{cuda[0] / 10, cuda[0] % 10};
  const bool exists =
      cuda[0] >= catalog::oldest_cuda && cuda[0] < cuda_major_limit && cuda[1] < 100;
  return exists ? cuda : version{};
}

inline cuda_range range_of(const version& cuda) {
  return cuda[1] < 0 ? cuda_range::of_major(cuda[0]) : cuda_range::of_release(cuda[0], cuda[1]);
}

inline maybe_problem check_spelling(string_view name) {
  constexpr std::size_t longest_file_name = 255;
  const bool could_be_a_file = !name.empty() && name.size() <= longest_file_name &&
                               printable(name) == name && name.find_first_of("/\\") == npos;
  if (could_be_a_file) return {};
  return problem(problem_kind::bad_library_name).with_found(name.substr(0, longest_file_name));
}

/// Reads a catalog name, an alias or a file name.
inline maybe_problem parse_library(string_view name, library_name& library) {
  if (maybe_problem error = check_spelling(name)) return error;
  if (optional<library_name> parsed = catalog::parse_name(name)) {
    library = *parsed;
    return {};
  }
  const string_view nearest = catalog::nearest_name(name);
  const auto kind =
      nearest.empty() ? problem_kind::unknown_library : problem_kind::misspelt_library;
  return problem(kind).with_found(name).with_expected(nearest);
}

/// The library of a tag that gives its own SONAME.
inline maybe_problem parse_tag_library(const query_item& item, library_name& library) {
  if (maybe_problem error = check_spelling(item.soname)) return error;
  library = catalog::identify(item.soname);
  if (!library.listed()) library.name = lower(trim(item.name));
  return {};
}

inline maybe_problem add_constraint(version_rule& rule, string_view text) {
  const optional<constraint> parsed = constraint::parse(text);
  if (!parsed) return problem(problem_kind::bad_constraint).with_found(trim(text));
  rule.allowed.narrow(*parsed);
  return {};
}

inline string_view name_before_constraint(string_view written) {
  return written.substr(0, written.find_first_of("<>=!~ \t("));
}

/// Reads one `need` or `want`, whose name may carry a constraint: "cudnn>=9.1".
inline maybe_problem parse_item(const query_item& item, demand& parsed) {
  const string_view written = trim(item.name);
  const bool gives_soname = !item.soname.empty();
  const string_view name = gives_soname ? written : name_before_constraint(written);
  maybe_problem error =
      gives_soname ? parse_tag_library(item, parsed.library) : parse_library(name, parsed.library);
  if (error) return error;
  parsed.need = item.is_optional ? necessity::wanted : necessity::required;
  if (!item.accepted) parsed.rule.headers = item.built_with;

  // libcublas.so.12.9.2 is no SONAME. It asks for that release, under whatever name.
  const version release = catalog::release_in_name(parsed.library);
  // A link stub has the SONAME of the build, which an accepted range replaces too.
  const bool range_replaces_name = item.accepted && parsed.library.entry->has_version;
  if (release.known() || range_replaces_name) {
    parsed.library.soname.clear();
    parsed.library.abi.clear();
  }
  error = add_constraint(parsed.rule, trim(written.substr(name.size()), " \t()"));
  if (!error) error = add_constraint(parsed.rule, item.constraint);
  if (!error && item.accepted) error = add_constraint(parsed.rule, *item.accepted);
  if (!error && release.known()) error = add_constraint(parsed.rule, release.str());
  return error;
}

/// The CUDA release of an item's headers, and those that its accepted ranges reach into.
inline cuda_range cuda_for_headers(const query_item& item, const library_name& library) {
  const auto widen = [](cuda_range own, const catalog::entry& entry,
                        const optional<string>& accepted) {
    const optional<constraint> rule = accepted ? constraint::parse(*accepted) : std::nullopt;
    return rule ? catalog::widened_by(own, entry, *rule) : own;
  };
  const cuda_range own = widen(range_of(item.cuda), *library.entry, item.accepted);
  const cuda_range wide = widen(own, catalog::runtime(), item.accepted_runtime);
  if (item.accepted || !item.built_with.known()) return wide;
  // The headers' major is still required, and cuBLAS 13 is of CUDA 13 alone.
  const constraint same_major = *constraint::parse(cat({item.built_with[0]}));
  cuda_range allowed = own;
  for (int cuda = wide.first_major(); cuda <= catalog::newest_major(wide); ++cuda) {
    if (own.has_major(cuda) || !catalog::has_release(*library.entry, same_major, cuda)) continue;
    allowed = allowed.joined_with(cuda_range::of_major(cuda)).whole_majors();
  }
  return allowed;
}

/// Takes in the CUDA release that an item's headers and its SONAME imply.
inline maybe_problem state_cuda_of_item(goal& wanted, const query_item& item,
                                        const library_name& library) {
  if (item.cuda.known()) {
    problem statement = problem(problem_kind::cuda_of_headers).with_found(item.cuda);
    const cuda_range releases = cuda_for_headers(item, library);
    if (maybe_problem error = state_cuda(wanted, releases, statement)) return error;
  }
  if (item.is_optional || library.soname.empty()) return {};
  const cuda_range releases = catalog::mixable_with(catalog::cuda_of(library));
  return state_cuda(wanted, releases,
                    problem(problem_kind::cuda_of_soname)
                        .with_library(library.soname)
                        .with_found(catalog::newest_major(releases)));
}

inline maybe_problem check_path(const string& path) {
  if (!path.empty() && path.find('\0') == npos) return {};
  return problem(problem_kind::bad_path).with_found(path);
}

inline bool is_bare_name(string_view path) { return os::file_name(path) == path; }

inline maybe_problem add_named_file(goal& wanted, const library_name& library, const string& path) {
  if (maybe_problem error = check_path(path)) return error;
  const named_file added = {library.name, is_bare_name(path) ? path : os::absolute(path)};
  for (const named_file& earlier : wanted.files) {
    if (earlier.library != added.library || earlier.path == added.path) continue;
    return problem(problem_kind::two_files_named)
        .with_library(library.name)
        .with_found(earlier.path)
        .with_expected(added.path);
  }
  wanted.files.push_back(added);
  return {};
}

inline maybe_problem add_item(goal& wanted, const query_item& item) {
  const bool may_be_component = !item.is_tag && wanted.components;
  if (maybe_problem error; may_be_component && wanted.components->take(item, error)) return error;

  demand parsed;
  if (const maybe_problem error = parse_item(item, parsed)) {
    if (!may_be_component || error->kind != problem_kind::unknown_library) return error;
    const string_view tool = wanted.components->nearest_name(error->found);
    if (tool.empty()) return error;
    return problem(problem_kind::misspelt_library).with_found(error->found).with_expected(tool);
  }
  // As for dlopen, "libnccl.so.2" is any file with that SONAME.
  const library_name by_file =
      catalog::identify(item.file && is_bare_name(*item.file) ? *item.file : "");
  const bool names_soname = by_file.listed() && by_file.name == parsed.library.name &&
                            !by_file.abi.empty() && !catalog::release_in_name(by_file).known();
  if (names_soname) parsed.library = by_file;
  if (maybe_problem error = state_cuda_of_item(wanted, item, parsed.library)) return error;
  if (item.file && !names_soname) {
    if (maybe_problem error = add_named_file(wanted, parsed.library, *item.file)) return error;
  }
  if (!item.is_optional) {
    wanted.rules.push_back(parsed);
    parsed.rule = {};
  }
  wanted.demands.push_back(parsed);
  return {};
}

/// Fills in all of `wanted` but what a `for_binary` file needs.
inline maybe_problem parse_query(const query& asked, goal& wanted) {
  wanted.components = asked.components;
  if (wanted.components) wanted.components->start();
  if (asked.binary) {
    if (maybe_problem error = check_path(*asked.binary)) return error;
  }
  if (asked.items.size() > limits::plan) {
    return problem(problem_kind::too_many_libraries).with_expected(limits::plan);
  }
  if (!asked.cuda.empty()) {
    const version cuda = parse_cuda(asked.cuda);
    if (!cuda.known()) return problem(problem_kind::bad_cuda_release).with_found(asked.cuda);
    state_cuda(wanted, range_of(cuda), problem(problem_kind::cuda_of_request).with_found(cuda));
  }
  for (const query_item& item : asked.items) {
    if (maybe_problem error = add_item(wanted, item)) return error;
  }
  return {};
}

CULOAD_END_DETAIL
