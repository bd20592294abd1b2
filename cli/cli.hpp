// The `cuload` command, as a function, so that the Python package can run it too.
#pragma once

#include <string>
#include <vector>

namespace cli {

/// Returns the exit status: 0 fine, 1 a problem was found, 2 a wrong call. `site_packages` are
/// searched unless the line says --only.
int run(std::vector<std::string> arguments, const std::vector<std::string>& site_packages = {});

}  // namespace cli
