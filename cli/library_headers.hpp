// The include directories of a plan's libraries, for a build system that reads the JSON.
#pragma once

#include <cuload/cuload.hpp>
#include <string>
#include <vector>

namespace cli {

/// One list for each library, in their order. It is empty where no matching headers are installed.
std::vector<std::vector<std::string>> include_directories_of(const cuload::resolver& resolver,
                                                             const cuload::plan& plan,
                                                             cuload::request request);

}  // namespace cli
