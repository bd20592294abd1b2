// Which Python's packages a subcommand is about, and the search path for them.
#pragma once

#include <cuload/cuload.hpp>

#include "interpreter.hpp"
#include "options.hpp"

namespace cli {

struct chosen_python {
  cuload::search_path paths;
  std::string executable =
      {};  ///< The program that imports the extensions; empty if it is unknown.
  /// The one to start for an import. Empty if the doctor may start none.
  std::string launcher = {};
  std::vector<std::string> sys_path = {};  ///< Empty if it is unknown.
  bool is_active = false;                  ///< It is that of the shell's environment.
  std::string remark = {};                 ///< For a choice that the user may not expect.
  bool ignores_variables = false;
  variables for_imports = {};  ///< Those that the user starts it with, where the search has others.
};

/// `own` is the Python that the command is installed in, and has no sys.path if there is none. This
/// may change the process's variables, as `activate` does. Empty if --python names no Python.
std::optional<chosen_python> choose_python(const options& given, const interpreter& own);

}  // namespace cli
