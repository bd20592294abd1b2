// The text that lists the chosen libraries, the refused files and the search locations.
#pragma once

#include <cuload/cuload.hpp>
#include <optional>
#include <string>
#include <vector>

#include "options.hpp"

namespace cli {

/// The directories of the libraries, each once, in the order for LD_LIBRARY_PATH or PATH.
std::vector<std::string> library_directories(std::vector<cuload::library_info> libraries);

/// A path that --paths or --dirs cannot print in a form that works, if there is one.
std::optional<std::string> first_unlistable_path(const std::vector<cuload::library_info>& libraries,
                                                 const std::vector<cuload::file_info>& files,
                                                 listing_style style);

std::string list_plan(const std::vector<cuload::library_info>& libraries,
                      const std::vector<cuload::file_info>& files, listing_style style);

/// The refused files; with --verbose, all of them and every search location. Empty for --paths and
/// --dirs, whose output is for other programs.
std::string list_search(const options& given, const std::vector<cuload::rejection>& rejected,
                        const std::vector<cuload::searched_place>& searched);

/// Those directories, as for LD_LIBRARY_PATH or PATH.
std::string join_directories(const std::vector<cuload::library_info>& libraries);

}  // namespace cli
