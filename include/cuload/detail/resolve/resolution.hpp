// The outcome of a request, as records: a plan for load/, or a failure for load_error/.
#pragma once

#include <cuload/detail/failures/fix.hpp>
#include <cuload/detail/files/library_file.hpp>
#include <cuload/detail/packages/dist_info.hpp>
#include <cuload/detail/packages/release_facts.hpp>
#include <cuload/search_path.hpp>

#include "component_search.hpp"
#include "version_rule.hpp"

CULOAD_BEGIN_DETAIL

struct planned_file {
  library_name name;
  found_library info;
  optional<os::identity> id;  // as it was checked; empty if it is loaded already
  string loaded_as;           // the loader's name for it, if it is
  version_rule rule;
  bool is_optional = false;
  bool is_global = false;    // whatever the request says
  bool is_in_doubt = false;  // it may not be of the release that it is installed as
  span<std::size_t> needs;   // the earlier files of the plan that it cannot do without
};

/// The record behind a public `searched_place`.
struct searched_location {
  source from;
  string path;                // empty if it was skipped
  maybe_problem why_skipped;  // null if it was not
  os::error error;            // of listing it
};

class package_advice;

/// The library at the root of a failure, and all that the choice of a fix depends on.
struct blamed_library {
  library_name name;
  version_rule rule;
  cuda_range releases;  // of CUDA, in which it was looked for
  bool cuda_was_given = false;
  bool prefers_conda = false;
  span<string> file_names;  // that were looked for

  // The copy at fault. The path is empty if none was found.
  string path;
  source from = source::caller;
  package_origin origin;
  string variable;  // the CULOAD_LIBRARY_<NAME> that named it
  bool is_requested_file = false;
  bool soname_is_loaded = false;
  string loaded_by;                          // the file that brought a loaded copy in, if known
  string loader_path_entry;                  // that brought in a loaded copy which is at fault
  const package_advice* packages = nullptr;  // null unless cuload::doctor is linked
  bool has_no_family = false;  // it is a part, and there is no copy of the rest either
  bool is_lost = false;        // its wheel lists it, and it is gone

  /// For a headline.
  [[nodiscard]] string shown_name() const { return has_no_family ? family_name(name) : name.name; }
};

/// How to report a component that cannot be had.
struct lacking_component {
  string headline;
  span<fix> advice;
  bool is_requested_file;
};

/// All that loading takes.
struct load_order {
  int cuda = 0;
  bool global = false;
  bool lenient = false;
  vector<planned_file> files;
};

struct resolution : load_order {
  // From the request.
  const search_path* paths = nullptr;
  string binary;

  vector<found_component> components;
  vector<rejected_file> rejected;
  vector<searched_location> searched;
  vector<problem> warnings;

  // On failure.
  maybe_problem error;
  string requested;                    // the library of the request that was stopped
  optional<blamed_library> blamed;     // empty if the failure is no library's
  vector<blamed_library> also_absent;  // if no copy of that one was found: the others like it
  optional<lacking_component> lacking;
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
inline optional<reason> reason_of_failure(const resolution& failed) {
  const problem& root = root_cause(*failed.error);
  const bool is_absent =
      root.kind == problem_kind::not_found || root.kind == problem_kind::dependency_not_found;
  if (is_absent && failed.lacking) return std::nullopt;
  if (is_absent && failed.blamed && failed.blamed->name.name == failed.requested)
    return std::nullopt;
  return reason_of(root);
}

CULOAD_END_DETAIL
