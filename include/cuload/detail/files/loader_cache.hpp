// What the model of ld.so, in loader_model/, works out once for each search.
#pragma once

#include "directory_cache.hpp"

CULOAD_BEGIN_DETAIL

/// The directories that the whole process searches, with their tokens expanded.
struct process_directories {
  strings program_rpath;
  strings library_path;
};

/// One entry of a search path.
struct searched_directory {
  string path;                    // absolute
  strings hwcaps_subdirectories;  // those that exist, in the loader's order
  bool exists = false;
  const listing* entries = nullptr;  // null if it was not listed
  bool ends_list = false;            // the loader gives up the rest of the search path here
};

struct search_list;

struct loader_cache {
  optional<process_directories> process;
  memo<searched_directory> directories;  // by the entry's text
  optional<strings> distinct_defaults;
  vector<search_list>* search_order = nullptr;  // the latest
};

CULOAD_END_DETAIL
