// The outcome of a request, as records: a plan for load/, or a failure for messages/.
#pragma once

#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/files/library_file.hpp>
#include <cuload/detail/packages/dist_info.hpp>
#include <cuload/detail/packages/pins.hpp>
#include <cuload/search_path.hpp>

#include "component_solution.hpp"

CULOAD_BEGIN_DETAIL

struct planned_file {
  library_name name;
  library_info info;
  std::optional<os::identity> id;  // as it was checked; empty if it is loaded already
  std::string loaded_as;           // the loader's name for it, if it is
  version_rule rule;
  bool is_optional = false;
  bool is_in_doubt = false;        // it may not be of the release that it is installed as
  std::vector<std::size_t> needs;  // the earlier files of the plan that it cannot do without
};

/// The record behind a public `searched_place`.
struct searched_location {
  source from;
  std::string path;                            // empty if it was skipped
  std::shared_ptr<const problem> why_skipped;  // null if it was not
  os::error error;                             // of listing it
};

/// How packages get onto this machine, as far as one library goes.
struct packaging {
  installer for_wheels;
  installer for_conda = {installer::kind::conda};
  std::vector<pin> pins;             // of every installed package, on the library's wheels
  std::vector<distribution> wheels;  // those of the library that are installed
  std::string dpkg_owner;            // of the copy at fault
  std::string dpkg_toolkit;          // as dpkg_toolkit_suffix
  bool may_be_from_rpm = false;
};

/// The library at the root of a failure, and all that the choice of a fix depends on.
struct blamed_library {
  library_name name;
  version_rule rule;
  cuda_range releases;  // of CUDA, in which it was looked for
  bool cuda_was_given = false;
  bool prefers_conda = false;
  strings file_names;  // that were looked for

  // The copy at fault. The path is empty if none was found.
  std::string path;
  source from = source::caller;
  package_origin origin;
  std::string variable;  // the CULOAD_LIBRARY_<NAME> that named it
  bool is_requested_file = false;
  bool soname_is_loaded = false;
  std::string loader_path_entry;  // that brought in a loaded copy which is at fault
  packaging packages;
  bool is_lost = false;  // its wheel lists it, and it is gone
};

/// A component that cannot be had, and all that the choice of a fix depends on.
struct blamed_component {
  unmet_component unmet;
  int cuda = 0;
  bool prefers_conda = false;
  packaging packages;
};

struct resolution {
  // From the request.
  search_path paths;
  std::string binary;
  bool global = false;
  bool lenient = false;

  int cuda = 0;
  std::vector<planned_file> files;  // in load order
  std::vector<file_info> components;
  std::vector<rejected_file> rejected;
  std::vector<searched_location> searched;
  std::vector<problem> warnings;

  // On failure.
  maybe_problem error;
  std::string requested;                 // the library of the request that was stopped
  std::optional<blamed_library> blamed;  // empty if the failure is no library's
  std::optional<blamed_component> lacking;
};

inline bool is_invalid_request(const problem& wrong) {
  return group_of(wrong.kind) == invalid_request_group;
}

/// Whether two statements of the CUDA release disagree, so that no search was made.
inline bool is_cuda_disagreement(const problem& wrong) {
  using kind = problem_kind;
  return is_one_of(wrong.kind, {kind::cuda_of_request, kind::cuda_of_headers, kind::cuda_of_soname,
                                kind::cuda_of_import});
}

/// For a valid request that failed. Empty if no copy of a requested library was found.
inline std::optional<reason> reason_of_failure(const resolution& failed) {
  const problem& root = root_cause(*failed.error);
  const bool is_absent =
      root.kind == problem_kind::not_found || root.kind == problem_kind::dependency_not_found;
  if (is_absent && failed.lacking) return std::nullopt;
  if (is_absent && failed.blamed && failed.blamed->name.name == failed.requested)
    return std::nullopt;
  return reason_of(root);
}

CULOAD_END_DETAIL
