// All that a search knows of tools, bitcode, headers and static libraries. components/ has the
// rest, and only a program that asks for something by name contains it.
#pragma once

#include <vector>

#include <cuload/records.hpp>

#include "query.hpp"

CULOAD_BEGIN_DETAIL

/// The record behind a public `rejection`.
struct rejected_file {
  string library;
  string path;
  version release;
  source from;
  problem why;
  bool near_miss = false;
};

/// As the public `file_info`.
struct found_component {
  string name;
  file_kind kind;
  string path;
  cuload::version version;
  cuload::source source;
  span<string> include_directories;
};

struct unmet_component;

struct component_solution {
  int cuda = 0;
  vector<found_component> files;
  vector<rejected_file> refused;
  vector<problem> warnings;
  const unmet_component* unmet = nullptr;  // null on success
};

class resolve_context;
struct attempt;
struct resolution;
struct solution;

class component_search {
 public:
  /// Forgets the items of an earlier search.
  virtual void start() = 0;

  /// Returns whether the item names a component. If it is invalid, that sets `error`.
  virtual bool take(const query_item& item, maybe_problem& error) = 0;

  /// A tool whose name is one edit from `name`; empty if there is none.
  virtual string_view nearest_name(string_view name) = 0;

  /// Adds the components that were taken to a solution for the libraries, or to a better one.
  virtual void complete(resolve_context& search, const goal& wanted, const attempt& terms,
                        solution& result) = 0;

  virtual void write_failure(search_context& search, const component_solution& result,
                             resolution& failed) = 0;

  /// Those of a plan, as the public type.
  virtual void list_files(const resolution& plan, std::vector<file_info>& files) = 0;

 protected:
  ~component_search() = default;
};

CULOAD_END_DETAIL
