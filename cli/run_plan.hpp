// What `cuload run` changes, and in which processes.
#pragma once

#include <cuload/cuload.hpp>
#include <string>
#include <vector>

#include <cuload/detail/base/text.hpp>

#include "audit/plan_format.hpp"
#include "options.hpp"

namespace cli {

/// audit/plan_format.hpp explains the fields.
struct CULOAD_HIDDEN run_library {
  cuload::library_info info;
  bool is_driver = false;
  bool is_wheel = false;
  std::string runtime = {};
  cuload::detail::strings faulty_copies = {};
  /// Whether a program with no run path would now get no copy of it, or a faulty one.
  bool is_out_of_reach = false;
};

struct CULOAD_HIDDEN run_section {
  audit::reach where;
  cuload::detail::strings owners = {};
  std::vector<run_library> libraries = {};
};

struct CULOAD_HIDDEN run_plan {
  std::vector<run_section>
      replacing;  ///< What the user has named, and the cures for broken programs.
  run_section supplied = {audit::reach::nowhere};  ///< To any process that would not find them.
  cuload::detail::strings default_directories;     ///< Of the system loader.
  cuload::detail::strings warnings;
};

/// Fails only if what the options name has no compatible set. The plan is in the current arena.
cuload::result<run_plan> plan_run(const options& given, const cuload::search_path& paths);

}  // namespace cli
