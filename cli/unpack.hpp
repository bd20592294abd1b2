// Unpacks a wheel that the doctor is to judge. Python's zipfile reads the archive.
#pragma once

#include "watch/scratch_directory.hpp"

namespace cli {

/// The text of unpack.py.
extern const char unpack_script[];

/// Whether the target of --for is a wheel's file.
bool is_wheel(const std::string& path);

/// Makes `scratch`, and site-packages in it. Returns why it cannot; empty if it has. `python` may
/// be empty.
std::string unpack_wheel(const std::string& path, std::string python, scratch_directory& scratch);

}  // namespace cli
