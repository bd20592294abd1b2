// What a search hands on: a plan to the loader, or a dead end to the report.
#pragma once

#include <cuload/detail/files/files.hpp>
#include <cuload/plan.hpp>
#include <cuload/search_path.hpp>
#include "requirement.hpp"

CULOAD_BEGIN_DETAIL

struct planned_file {
  library_name is;
  std::optional<os::identity> id;  // as it was checked; empty for one that is loaded already
  std::string loaded_as;           // the loader's name for one that is
  requirement wanted;
  bool optional = false;
  std::vector<std::size_t> after;  // the files that it cannot do without
};

struct plan_data : plan_summary {
  std::vector<planned_file> files;  // one for each of `libraries`
  search_path paths;
  bool global = false;
  bool lenient = false;
};

struct dead_end {
  std::string subject;   // what was asked for
  library_name library;  // where the deepest cause lies
  bool is_dependency = false;
  std::optional<reason> why;  // empty: no copy was found
  std::string sentence;
  std::string path;  // of the file at fault
  source from = source::caller;
  std::string variable;  // the CULOAD_LIBRARY_<NAME> that named it
  bool held = false;
  bool waivable = false;
  bool lost = false;  // its wheel lists it, and it is gone
  package origin;
  strings sought;  // file names
  requirement wanted;
  cuda_range releases;  // of CUDA
  std::string cuda;     // the same, for people
  bool cuda_is_stated = false;
  bool prefers_conda = false;
};

CULOAD_END_DETAIL
