// The only source that is compiled with paths of this checkout, so that a compiler cache can share
// every other object between checkouts.
#include "build_paths.hpp"

#include <algorithm>

namespace {

std::string native_path(const std::string& directory, const std::string& relative) {
  std::string path = directory + '/' + relative;
#ifdef _WIN32
  // Wine shows the build machine's root directory as drive Z.
  if (path[0] == '/') path = "Z:" + path;
  std::replace(path.begin(), path.end(), '/', '\\');
#endif
  return path;
}

}  // namespace

std::string build_path(const std::string& relative) {
  return native_path(BUILD_DIRECTORY, relative);
}

std::string cache_path(const std::string& relative) {
  return native_path(CACHE_DIRECTORY, relative);
}
