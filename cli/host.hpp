// What the command needs of the operating system.
#pragma once

#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "exit_status.hpp"

namespace cli {

/// LD_LIBRARY_PATH or PATH, and what putting a directory first on it cannot do.
extern const char* const loader_path_variable;
extern const char* const loader_path_limit;
/// Whether the end of that path is the last place where the system loader looks.
extern const bool loader_path_is_searched_last;
/// Between the directories of LD_LIBRARY_PATH or PATH.
extern const char* const path_list_separator;
/// Each of these characters separates the parts of a path.
extern const char* const directory_separators;

/// The name of Python's interpreter on PATH.
extern const char* const usual_python;

/// Values by name. An empty one stands for a variable that is not set.
using variables = std::map<std::string, std::string>;

/// In UTF-8, without the program's name.
std::vector<std::string> program_arguments(int argc, char** argv);

/// Whether the system loader would read `directory` as it is from LD_LIBRARY_PATH or PATH.
bool fits_loader_path(const std::string& directory);

bool is_terminal(std::FILE* stream);

/// True only on a terminal, and never under NO_COLOR.
bool supports_colour(std::FILE* stream);

/// Empty if it is not set, or is set to nothing.
std::optional<std::string> variable(const std::string& name);

/// Sets a variable of this process. An empty value removes it.
void set_variable(const std::string& name, const std::string& value);

/// What `ulimit -v` or `ulimit -d` allows; empty if neither is set.
std::optional<std::uint64_t> memory_limit_mib();

enum class error_output { shown, hidden };

/// What `python OPTION script` prints, where the option ends with -c. Empty if it fails.
std::optional<std::string> run_python(const std::string& python, const std::string& option,
                                      const std::string& script, error_output errors);

/// The file that a shell would run for that word; empty if there is none.
std::string find_program(const std::string& word);

/// The module that makes the system loader take the planned files: see audit/module.cpp.
struct audit_module {
  /// Empty where the loader has no such interface or would ignore the path, or the module is not
  /// installed beside this command.
  std::string path;
  /// On aarch64, glibc before 2.35 then loses the register x8 in a lazy call.
  bool breaks_lazy_calls = false;
};

audit_module find_audit_module();

/// Runs a program in place of this one, or on Windows as a child, and returns its exit status.
/// Returns nothing, and sets errno, if it cannot be started.
std::optional<int> replace_process(const std::vector<std::string>& command);

/// How a child process ended before its work was done.
struct child_failure {
  bool timed_out = false;
  int step = 0;  ///< The last that it began.
};

using child_outcome = std::variant<exit_status, child_failure>;

/// Called by a child as it begins a step, which has that many seconds.
using step_starter = std::function<void(int step, unsigned seconds)>;

/// Runs `work` in a process of its own. Windows has no fork, so there it runs in this process.
child_outcome run_in_child_process(const std::function<exit_status(const step_starter&)>& work);

}  // namespace cli
