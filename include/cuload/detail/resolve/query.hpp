// A request as the search reads it. A typed call makes one from its tag, and needs no `request`.
#pragma once

#include <cuload/detail/base/text.hpp>
#include <cuload/detail/failures/problem.hpp>
#include <cuload/detail/tag.hpp>

CULOAD_BEGIN_DETAIL

/// One `need` or `want`, as written.
struct query_item {
  string name;
  string soname = {};
  string constraint = {};
  version cuda = {};
  version built_with = {};
  bool is_optional = false;
  bool is_tag = false;
  optional<string> file = {};  // the only one that may serve

  // For a tag, the ranges that the module accepts in place of `built_with` and of `cuda`.
  optional<string> accepted = {};
  optional<string> accepted_runtime = {};
};

inline query_item item_of_tag(const tag_info& tag) {
  return {tag.name, tag.soname, tag.constraint, tag.cuda, tag.built_with, false, true};
}

class component_search;
class search_context;
struct goal;
struct process_view;

struct query {
  vector<query_item> items;
  string cuda = {};
  optional<string> binary = {};
  bool global = false;
  bool lenient = false;
  const process_view* fresh_process = nullptr;  // to plan for, in place of the running one

  // The features that a search may need. A program contains one only if it calls something that
  // sets it here. A `request` cannot carry these, since it may be passed to another module.
  component_search* components = nullptr;
  /// Adds what the binary at `path` needs. It is set if `binary` is.
  maybe_problem (*add_needs)(search_context& search, const string& path, goal& wanted) = nullptr;
};

CULOAD_END_DETAIL
