// Finds a Python, and asks it where its packages are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host.hpp"

namespace cli {

struct interpreter {
  std::string executable;  ///< The program that imports its extensions; empty if it is unknown.
  std::string launcher;    ///< The one to start. On Windows, a virtual environment's is another.
  std::vector<std::string> sys_path;
  std::string virtual_environment;  ///< Empty if it is in none.
  /// The one that it is in, or that its virtual environment was made from. Empty if there is none.
  std::string conda_prefix;
};

/// Packages may have Python run code of theirs at each start, by a .pth file.
enum class site_code { runs, is_skipped };

/// Runs `python`. Empty if it does not run, or is no Python interpreter.
std::optional<interpreter> ask_interpreter(const std::string& python, error_output errors,
                                           site_code code);

/// The interpreter of a virtual or conda environment; empty if there is none.
std::string python_below(const std::string& prefix);

/// The Python that a command starts: directly, through `env`, or as the interpreter of a script.
/// Empty if that cannot be told without running it.
std::string python_of_command(const std::vector<std::string>& command);

/// That of the active virtual or conda environment; empty if there is none.
std::string active_python();

/// The variables that `activate` changes, as they are now.
variables activation_variables();

/// Sets this process's variables as activating the interpreter's environment would, so that the
/// search and the advice are for that environment, and not for the shell's.
void activate(const interpreter& python);

}  // namespace cli
