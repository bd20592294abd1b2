// What a loader and cuload say to each other.
#pragma once

#include <string>

#include <vector>
#include "config.hpp"

CULOAD_BEGIN

/// A library or program that is mapped into this process.
struct mapped_module {
  std::string path;    ///< As the loader has it.
  std::string soname;  ///< On Windows, the file's name.
};

/// The answer to a request to load a file.
struct opened_library {
  void* handle = nullptr;  ///< Null on failure.
  std::string error;       ///< On failure, why, for a person to read.
  /// The file could not be mapped: host memory or address space ran out, or it is on a file system
  /// that is mounted noexec.
  bool out_of_memory = false;
};

namespace detail {

/// The functions of any loader type, so that the code which calls them need not be a template.
struct loader_functions {
  opened_library (*open)(const std::string&, bool);
  void* (*find_symbol)(void*, const char*);
  std::vector<mapped_module> (*mapped)();
};

}  // namespace detail
CULOAD_END
