// The advice for the doctor's own findings. A comment lists the arguments, of which one in
// brackets may be empty. failures/text/sentence.hpp explains the patterns.
#pragma once

#include <cuload/detail/failures/fix.hpp>

CULOAD_BEGIN_DETAIL

namespace fix_action {
// clang-format off

// Repairing the copy that is there.
/// bundled name, SONAME, file
inline constexpr char link_system_driver[] = "patchelf --replace-needed {words}";
/// file
inline constexpr char remove_bundled_driver[] = CULOAD_DETAIL_BY_PLATFORM(
    "rm {0:word}",
    "delete {0}");
/// name, directory
inline constexpr char restore_driver_file[] = "put the driver's own {0} in {1}: install the rest of the driver's packages, or in a container mount all of its libraries (NVIDIA_DRIVER_CAPABILITIES=compute,utility)";

// Changing where the search looks.
/// variable, value, the entries that are added
inline constexpr char extend_variable[] = CULOAD_DETAIL_BY_PLATFORM(
    "export {0}={1:word}",
    "put {2} first on {0}");
/// options...
inline constexpr char run_with_cuload[] = "cuload run {words} -- COMMAND";

// Changing the request or the program.
/// package, [CUDA major]
inline constexpr char use_build_for_cuda[] = "install a build of {0} for CUDA[ {1}]";
/// package
inline constexpr char use_build_for_device[] = "install a build of {0} that supports this device: an older release or CUDA for an old GPU, a newer one for a new GPU";
inline constexpr char install_or_name_libraries[] = "install NVIDIA's wheels or toolkit, or name their directory with --path, --site-packages or --python";

// clang-format on
}  // namespace fix_action

CULOAD_END_DETAIL
