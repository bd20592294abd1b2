// What the command needs of the operating system.
#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cli {

/// Between the folders of LD_LIBRARY_PATH or PATH.
extern const char* const list_separator;
extern const char* const path_separators;

/// In UTF-8, without the program's name.
std::vector<std::string> arguments_of(int count, char** values);

/// Only on a terminal, and never under NO_COLOR.
bool wants_colour(std::FILE* stream);

/// What `python -c script` prints; empty if it fails.
std::optional<std::string> run_python(const std::string& python, const std::string& script);

/// Runs `work` in a process of its own, and returns its exit status. If that process crashes or
/// hangs, `accident` says how. Windows has no fork, and runs it in this one.
int isolated(const std::function<int()>& work, std::string& accident);

}  // namespace cli
