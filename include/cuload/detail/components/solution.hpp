// A request for components, and its result.
#pragma once

#include <cuload/detail/files/library_file.hpp>
#include <cuload/detail/resolve/component_search.hpp>
#include <cuload/detail/resolve/package_advice.hpp>
#include <cuload/detail/resolve/version_rule.hpp>

#include "names.hpp"

CULOAD_BEGIN_DETAIL

struct component_demand {
  component wanted;
  constraint allowed = {};
  bool is_required = true;
  optional<string> file = {};  // the only one that may serve
};

struct unmet_component {
  component_demand asked;
  problem why = problem(problem_kind::not_found);
  package_origin origin;   // of the copy that `why` is about
  version wanted_release;  // of the library that it should match, if there is one
};

/// A component that cannot be had, and all that the choice of a fix depends on.
struct blamed_component {
  unmet_component unmet;
  int cuda = 0;
  bool prefers_conda = false;
  const package_advice* packages = nullptr;
};

CULOAD_END_DETAIL
