#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "support.hpp"

namespace fs = std::filesystem;

namespace {

fs::path native(const std::string& path) { return fs::u8path(path); }

}  // namespace

std::string at(const std::string& relative) {
  if (!std::getenv("CULOAD_TEST_DIRECTORY")) {
    const fs::path directory = fs::canonical(fs::temp_directory_path()) /
                               ("test-" + std::to_string(std::random_device()()));
    fs::create_directories(directory);
    set_variable("CULOAD_TEST_DIRECTORY", directory.u8string());
  }
  const char* directory = std::getenv("CULOAD_TEST_DIRECTORY");
  return join(directory ? directory : "", relative);
}

std::string join(const std::string& directory, const std::string& relative) {
  std::string path = relative.empty() ? directory : directory + '/' + relative;
  if (on_windows) std::replace(path.begin(), path.end(), '/', '\\');
  return path;
}

std::string parent(const std::string& path) { return native(path).parent_path().u8string(); }
std::string name_of(const std::string& path) { return native(path).filename().u8string(); }
std::string real(const std::string& path) {
  return on_windows ? path : fs::weakly_canonical(path).string();
}

strings files_in(const std::string& directory) {
  strings found;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(native(directory), ignored))
    found.push_back(join(entry.path().u8string(), ""));
  std::sort(found.begin(), found.end());
  return found;
}

std::string read_file(const std::string& path) {
  std::ifstream stream(native(path), std::ios::binary);
  std::string bytes;
  char buffer[65536];
  while (stream.read(buffer, sizeof buffer).gcount() > 0)
    bytes.append(buffer, static_cast<std::size_t>(stream.gcount()));
  return bytes;
}

std::string write_file(const std::string& path, const std::string& bytes) {
  fs::create_directories(native(path).parent_path());
  fs::remove(native(path));
  std::ofstream(native(path), std::ios::binary) << bytes;
  return path;
}

std::string link(const std::string& target, const std::string& path) {
  fs::create_directories(native(path).parent_path());
  fs::remove(native(path));
  fs::create_symlink(target, path);
  return path;
}

void remove_path(const std::string& path) {
  std::error_code ignored;
  fs::remove_all(native(path), ignored);
}

void patch(const std::string& path, const std::string& from, const std::string& to) {
  std::string bytes = read_file(path);
  std::size_t offset = bytes.find(from);
  while (offset != std::string::npos) {
    bytes.replace(offset, to.size(), to);
    offset = bytes.find(from, offset + to.size());
  }
  write_file(path, bytes);
}

bool begins_with(const std::string& text, const std::string& prefix) {
  return text.rfind(prefix, 0) == 0;
}

void check_has_all(const std::string& text, const strings& parts) {
  for (const std::string& part : parts) CHECK_HAS(text, part);
}

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::string message_ending() {
  const cuload::version own{CULOAD_VERSION_MAJOR, CULOAD_VERSION_MINOR, CULOAD_VERSION_PATCH};
  return "\n(reported by cuload " + own.str() + ")";
}
