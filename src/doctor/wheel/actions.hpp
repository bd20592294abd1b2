// The advice for a wheel's maintainer. A comment lists the arguments. failures/text/sentence.hpp
// explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off

/// requirements, quoted
inline constexpr char add_requirements[] = "add {0} to the dependencies in pyproject.toml";
/// framework, its last release for that CUDA
inline constexpr char pin_framework[] = "require the release of {0} that it was built with, which is {1} or older";
/// library
inline constexpr char bundle_library[] = "link {0:title} statically or bundle it, or build with a CUDA that NVIDIA has wheels for";
/// the linker's option
inline constexpr char set_run_path[] = "link with {0:word}, in which make needs $$ORIGIN; or call cuload.preload_for() first";
/// SONAME
inline constexpr char exclude_driver[] = "leave it out of the wheel, with auditwheel repair --exclude {0}";
/// directory
inline constexpr char drop_stubs_from_run_path[] = "give {0} to the linker with -L alone; in CMake, turn CMAKE_INSTALL_RPATH_USE_LINK_PATH off";
/// the CUDA that it is labelled for, the one that it links
inline constexpr char match_label[] = "build it with CUDA {0}, or label it and require the wheels for CUDA {1}";
inline constexpr char build_for_all_devices[] = "compile with -arch=all-major; in CMake, set CMAKE_CUDA_ARCHITECTURES to all-major";
inline constexpr char install_and_judge[] = "install it where it runs, and there run cuload doctor";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
