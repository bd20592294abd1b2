// The rows of data/frameworks.toml. scripts/catalog_generator/model.py describes each value.
#pragma once

#include <cuload/detail/catalog/rows.hpp>

CULOAD_BEGIN_DETAIL

namespace catalog {

enum class step_kind {
  load,
  try_load,
  open,
  try_open,
  preload_first_match,
  preload_from_packages,
  preload_with_pathfinder,
};

enum class step_time { start, after_failure, first_use };

/// One of the steps by which a framework loads CUDA's libraries.
struct step_row {
  step_kind does;
  step_time when;
  string_view files;  // patterns below site-packages
  string_view libraries;
  version since;
  version below;
};

struct framework_row {
  string_view name;
  string_view aliases;
  string_view packages;  // patterns
  string_view binary;    // patterns below site-packages
  string_view kernels;   // likewise, where they are not in the binary
  string_view imports;
  string_view compiles_with;  // the components that it needs to compile at run time
  string_view preload_call;
  span<step_row> steps;
};

}  // namespace catalog

CULOAD_END_DETAIL
