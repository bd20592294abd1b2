// The rows of data/components.toml.
#pragma once

#include <cuload/detail/catalog/rows.hpp>
#include <cuload/enums.hpp>

CULOAD_BEGIN_DETAIL

namespace catalog {

/// What a component must match. All but `any_cuda` must be of the plan's CUDA major.
enum class component_rule {
  of_toolkit,     // nothing more. Its version is a CUDA release, as for the next three
  reads_ptx,      // it must read the PTX that NVRTC and NVVM write
  read_by_nvrtc,  // it must be no newer than NVRTC
  read_by_nvvm,   // it must be no newer than NVVM
  any_cuda,
  of_library,  // it has the version of its library
};

struct component_row {
  file_kind kind;
  packed_text names;  // patterns
  packed_text file;   // empty if it is the name
  component_rule rule;
  packed_text library;
  packed_text package;
  packed_text old_package;
  int wheels_from;
  packed_text system_package;
};

struct common_header_row {
  string_view name;
  int since;
};

}  // namespace catalog

CULOAD_END_DETAIL
