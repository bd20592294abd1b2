// Shared by the stand-ins. They are real shared objects, built against NVIDIA's headers, that
// return what only a GPU or a broken machine would. settings.hpp lists what a test can script.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "settings.hpp"

namespace standin {

/// The number in an environment variable.
inline int number(const char* variable, int if_unset = 0) {
  const char* value = std::getenv(variable);
  if (!value || *value == '\0') return if_unset;
  return static_cast<int>(std::strtol(value, nullptr, 10));
}

/// Appends a line to the test's log.
inline void log(const char* event) {
  const char* path = std::getenv(setting::log_file);
  if (!path) return;
  std::FILE* file = std::fopen(path, "ab");
  if (!file) return;
  static_cast<void>(std::fprintf(file, "%s\n", event));
  static_cast<void>(std::fclose(file));
}

}  // namespace standin
