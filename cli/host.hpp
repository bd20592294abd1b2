// What the command needs of the operating system.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "exit_status.hpp"

namespace cli {

/// Between the directories of LD_LIBRARY_PATH or PATH.
extern const char* const path_list_separator;
/// Each of these characters separates the parts of a path.
extern const char* const directory_separators;

/// In UTF-8, without the program's name.
std::vector<std::string> program_arguments(int argc, char** argv);

/// Whether the system loader would read `directory` as it is from LD_LIBRARY_PATH or PATH.
bool fits_loader_path(const std::string& directory);

bool is_terminal(std::FILE* stream);

/// True only on a terminal, and never under NO_COLOR.
bool supports_colour(std::FILE* stream);

/// Sets a variable of this process. An empty value removes it.
void set_variable(const std::string& name, const std::string& value);

/// What `python -c script` prints; empty if it fails.
std::optional<std::string> run_python(const std::string& python, const std::string& script);

/// How a child process ended before its work was done.
struct child_failure {
  enum class category { exited, crashed, timed_out };

  category kind = category::exited;
  std::string signal_name;  ///< For a crash.
};

using child_outcome = std::variant<exit_status, child_failure>;

/// Runs `work` in a process of its own. Windows has no fork, so there it runs in this process.
child_outcome run_in_child_process(const std::function<exit_status()>& work,
                                   unsigned timeout_seconds);

}  // namespace cli
