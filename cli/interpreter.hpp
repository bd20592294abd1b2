// Finds a Python, and asks it where its packages are.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli.hpp"
#include "host.hpp"

namespace cli {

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
