// What a search found and refused, as plain data. Paths are absolute, and UTF-8 on Windows.
#pragma once

#include <string>
#include <vector>

#include "enums.hpp"
#include "version.hpp"

CULOAD_BEGIN

/// One file of a plan.
struct library_info {
  std::string name;    ///< Lower case, such as "cublaslt".
  std::string path;    ///< As found: links are not resolved.
  std::string soname;  ///< On Windows, the DLL's name.
  cuload::version version;
  cuload::source source = cuload::source::caller;
};

/// A tool, bitcode, a header or a static library of a plan.
struct file_info {
  std::string name;  ///< As it was requested.
  file_kind kind = file_kind::tool;
  std::string path;
  cuload::version version;  ///< Of its CUDA release, or of the library that it belongs to.
  cuload::source source = cuload::source::caller;
  /// For a header: its own directory, and then those of the headers that it includes.
  std::vector<std::string> include_directories;
};

/// A file that was looked at and passed over.
struct rejection {
  std::string name;
  std::string path;
  cuload::version version;
  cuload::source source = cuload::source::caller;
  cuload::reason reason = cuload::reason::unreadable;
  std::string detail;
  bool near_miss = false;  ///< It never claimed to be the requested file. Listed only on failure.
};

/// A location where the search looked, or would have.
struct searched_place {
  cuload::source source = cuload::source::caller;
  std::string path;  ///< Empty for a source that had nothing to offer.
  std::string note;  ///< Why it was skipped; empty if it was searched.
};

CULOAD_END
