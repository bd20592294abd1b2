// The text that lists the chosen libraries, the refused files and the search locations.
#pragma once

#include <cuload/cuload.hpp>
#include <string>
#include <vector>

#include "options.hpp"

namespace cli {

/// The directories of the libraries, each once, in the order for LD_LIBRARY_PATH or PATH.
std::vector<std::string> library_directories(std::vector<cuload::library_info> libraries);

std::string list_libraries(const std::vector<cuload::library_info>& libraries, listing_style style);

/// The refused files; with --verbose, all of them and every search location. Empty for --paths and
/// --dirs, whose output is for other programs.
std::string list_search(const options& given, const std::vector<cuload::rejection>& rejected,
                        const std::vector<cuload::searched_place>& searched);

}  // namespace cli
