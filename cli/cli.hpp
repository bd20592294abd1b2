// The `cuload` command, as a function, so that the Python package can run it too.
#pragma once

#include <string>
#include <vector>

namespace cli {

/// Runs the command, and returns its exit status. `own_sys_path` is the sys.path of the interpreter
/// that the command runs in, if any. It is searched unless the arguments have --only or --python.
/// `own_executable` is that interpreter's program, and `own_launcher` its sys.executable.
int run(const std::vector<std::string>& arguments,
        const std::vector<std::string>& own_sys_path = {}, const std::string& own_executable = {},
        const std::string& own_launcher = {});

}  // namespace cli
