// A request for components, and what comes of it.
#pragma once

#include <cuload/detail/catalog/components.hpp>
#include <cuload/detail/files/library_file.hpp>

#include "version_rule.hpp"

CULOAD_BEGIN_DETAIL

/// The record behind a public `rejection`.
struct rejected_file {
  std::string library;
  std::string path;
  version release;
  source from;
  problem why;
  bool near_miss = false;
};

struct component_demand {
  component wanted;
  constraint allowed = {};
  bool is_required = true;
  std::optional<std::string> file = {};  // the only one that may serve
};

struct unmet_component {
  component_demand asked;
  problem why = problem(problem_kind::not_found);
  package_origin origin;   // of the copy that `why` is about
  version wanted_release;  // of the library that it should match, if there is one
};

struct component_solution {
  int cuda = 0;
  std::vector<file_info> files;
  std::vector<rejected_file> refused;
  std::vector<problem> warnings;
  std::optional<unmet_component> unmet;  // empty on success
};

CULOAD_END_DETAIL
