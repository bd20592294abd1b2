// What the command line asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cli {

enum class subcommand { find, load, init, doctor, archs, run, stubs };

enum class output_format { text, json };

/// How find and load print the chosen libraries.
enum class listing_style {
  table,
  paths,        ///< --paths
  directories,  ///< --dirs
};

struct search_options {
  std::vector<std::string> directories;  ///< --path
  std::vector<std::string> site_packages;
  std::string python;
  bool only_named = false;  ///< --only
};

struct library_argument {
  std::string name;                 ///< With its constraint, if it has one.
  std::optional<std::string> file;  ///< As in nccl=/path/file.so
};

struct request_options {
  std::vector<library_argument> libraries;
  std::string cuda;
  std::optional<std::string> binary;  ///< --for
  bool lenient = false;
  /// Set if the plan is for a new process: its program, or empty where that is unknown.
  std::optional<std::string> fresh_program;
};

struct fleet_options {
  std::vector<std::string> capabilities;  ///< --device
  std::string driver_cuda;
};

/// What a stub does if its library cannot be loaded.
enum class failure_mode { throw_error, return_status };

struct stubs_options {
  std::string output;
  failure_mode mode = failure_mode::throw_error;
};

struct options {
  subcommand command = subcommand::find;
  search_options search;
  request_options request;
  std::string archs_file;
  fleet_options fleet;
  stubs_options stubs;
  output_format format = output_format::text;
  listing_style listing = listing_style::table;
  bool verbose = false;
  bool needs_gpu = true;  ///< --no-gpu
  bool is_static = false;
  bool is_strict = false;
  unsigned time_limit = 45;          ///< The seconds for which an import may make no progress.
  std::vector<std::string> program;  ///< What `run` or `doctor` starts, with its arguments.
};

}  // namespace cli
