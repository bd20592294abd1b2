// The advice for code that a device cannot run. A comment lists the arguments, of which one in
// brackets may be empty. failures/text/sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off

// The driver.
/// [driver branch], [CUDA major to use instead]; [then, as an alternative]
inline constexpr char update_driver[] = "[use a build for CUDA {1}, or ]update the driver[ to {0} or later][, or {then}]";

// Device code. An architecture is 10 * major + minor.
/// architecture
inline constexpr char rebuild_for_device[] = "rebuild with -gencode arch=compute_{0},code=sm_{0} (in CMake, add {0} to CMAKE_CUDA_ARCHITECTURES)[, using {0:toolkits}]";
/// architecture, CUDA major
inline constexpr char rebuild_with_cuda[] = "rebuild with -gencode arch=compute_{0},code=sm_{0} (in CMake, add {0} to CMAKE_CUDA_ARCHITECTURES), using CUDA {1}";
/// library, architecture
inline constexpr char use_older_release[] = "use an older release of {0:title}[, for {1:toolkits}]";
/// library, architecture
inline constexpr char use_newer_release[] = "use a newer release of {0:title}[, for {1:toolkits}]";
/// library, release, CUDA major, package
inline constexpr char use_last_release[] = "use {0:title} {1} or older, for CUDA {2}: pip install '{3}=={1}.*'";
/// library
inline constexpr char use_jetpack_release[] = "use the {0:title} of JetPack";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
