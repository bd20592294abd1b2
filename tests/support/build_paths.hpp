// Where this build and its downloads are.
#pragma once

#include <string>

/// A path in the build directory, as this process must write it.
std::string build_path(const std::string& relative);
/// A path in the cache that scripts/fetch.py fills, as this process must write it.
std::string cache_path(const std::string& relative);
