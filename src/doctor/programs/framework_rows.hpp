// The rows of data/frameworks.toml. scripts/catalog_generator/model.py describes each value.
#pragma once

#include <cuload/detail/catalog/rows.hpp>

CULOAD_BEGIN_DETAIL

namespace catalog {

enum class step_kind {
  load,
  try_load,
  open,
  open_link_name,
  try_open,
  preload_first_match,
  preload_from_packages,
  preload_with_pathfinder,
  use_from_pathfinder,
};

enum class step_time { start, first_use };

/// One of the steps by which a framework loads CUDA's libraries.
struct step_row {
  step_kind does;
  step_time when;
  string_view files;  // patterns below site-packages
  string_view libraries;
  string_view if_source_has;
};

struct framework_row {
  string_view name;
  string_view aliases;
  string_view packages;     // patterns
  string_view one_release;  // likewise
  string_view one_release_if;
  string_view binary;     // patterns below site-packages
  string_view kernels;    // likewise, where they are not in the binary
  string_view linked_as;  // patterns of SONAMEs
  string_view source;
  string_view build_info;
  string_view preload_function;
  string_view compiles_with;  // the components that it needs to compile at run time
  string_view dll_directories;
  string_view takes_numpy_2_from;
  string_view built_with_cudnn;
  bool shares_libraries;
  span<step_row> steps;
};

/// A package that compiles its kernels at run time.
struct compiler_row {
  string_view packages;
  string_view module;
  string_view assemblers;  // patterns below site-packages
  string_view assembler_variable;
  string_view oldest_device;
  bool builds_python_modules;
  bool runs_nvcc;
  bool searches_only_path;
  bool builds_extensions;
  bool calls_nvvm;
  bool calls_nvrtc;
  bool is_often_unused;
};

}  // namespace catalog

CULOAD_END_DETAIL
