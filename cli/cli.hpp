// The `cuload` command, as a function, so that the Python package can run it too.
#pragma once

#include <string>
#include <vector>

namespace cli {

struct interpreter {
  std::string executable;  ///< The program that imports its extensions; empty if it is unknown.
  std::string launcher;    ///< The one to start. On Windows, a virtual environment's is another.
  std::vector<std::string> sys_path;
  std::string virtual_environment;  ///< Empty if it is in none.
  /// The one that it is in, or that its virtual environment was made from. Empty if there is none.
  std::string conda_prefix;
  bool ignores_variables = false;  ///< Such as PYTHONPATH: it was started with -E or -I.
};

/// Runs the command, and returns its exit status. `own_python` is the interpreter that the command
/// runs in, if any. Its sys.path is searched unless the arguments have --only or --python.
int run(const std::vector<std::string>& arguments, const interpreter& own_python = {});

}  // namespace cli
