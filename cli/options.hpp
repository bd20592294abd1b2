#pragma once

#include <cuload/cuload.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct options {
  std::string command;
  std::vector<std::string> names;
  std::string cuda;
  std::optional<std::string> binary;
  cuload::search_path paths;
  bool json = false;
  bool verbose = false;
  bool print_paths = false;
  bool print_dirs = false;
  bool lenient = false;

  // archs
  std::string file;
  std::vector<std::string> devices;
  std::string driver_cuda;

  [[nodiscard]] cuload::request request() const {
    cuload::request made;
    made.cuda(cuda).lenient(lenient);
    for (const std::string& name : names) made.need(name);
    if (binary) made.for_binary(*binary);
    return made;
  }
};

}  // namespace cli
