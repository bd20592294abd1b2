// Where installs keep their libraries. In a pattern, '*' is any name, '#' a version (the newest
// comes first), '@' this processor, and '%' the library's own folder in a wheel.
#pragma once

#include <cuload/detail/os/types.hpp>

CULOAD_BEGIN_DETAIL
namespace catalog {

/// Below a site-packages folder.
inline constexpr string_view wheel_layouts =
    os::windows
        ? "nvidia/cu#/bin/x86_64 nvidia/cu#/bin/x64 nvidia/cu#/bin/arm64 nvidia/cu#/bin "
          "nvidia/%/bin nvidia/%/nvvm/bin %/bin % torch/lib"
        : "nvidia/cu#/lib nvidia/%/lib nvidia/%/cu#/lib nvidia/%/nvvm/lib64 %/lib % torch/lib";

/// Below the root of a toolkit, a conda prefix or an unpacked archive.
inline constexpr string_view install_layouts =
    os::windows ? ". bin bin/x64 bin/x86_64 bin/arm64 bin/# bin/#/x64 bin/#/arm64 Library/bin "
                  "Library/bin/x64 nvvm/bin nvvm/bin/x64 Library/nvvm/bin extras/CUPTI/lib64 "
                  "extras/CUPTI/lib/x64 lib"
                : ". lib64 lib targets/@-linux/lib targets/*/lib lib/@-linux-gnu nvvm/lib64 "
                  "extras/CUPTI/lib64";

/// Below a virtual environment, a conda prefix or the user's base.
inline constexpr string_view site_layouts =
    os::windows ? "Lib/site-packages Python*/site-packages"
                : "lib/python*/site-packages lib64/python*/site-packages lib/pypy*/site-packages";

/// Below Bazel's runfiles: each wheel is a repository.
inline constexpr string_view runfiles_layouts = "*/site-packages */external/*/site-packages";

/// Installs, below the root of the file system or Program Files.
inline constexpr string_view system_installs[] = {
    os::windows ? "NVIDIA GPU Computing Toolkit/CUDA/v#" : "usr/local/cuda",
    os::windows ? "NVIDIA/CUDNN/v#" : "usr/local/cuda-#",
    os::windows ? "NVIDIA Corporation/NVSMI" : "opt/cuda"};

/// Library folders on Linux: the distribution's own, then those of WSL, NixOS, Jetson, and what
/// container runtimes mount.
inline constexpr string_view system_folders =
    "/usr/lib/@-linux-gnu /usr/lib64 /usr/lib /usr/local/lib /usr/lib/@-linux-gnu/nvidia/current "
    "/usr/lib/wsl/lib /run/opengl-driver/lib /usr/lib/@-linux-gnu/tegra "
    "/usr/lib/@-linux-gnu/nvidia "
    "/opt/nvidia/l4t-gpu-libs/openrm /opt/nvidia/l4t-gpu-libs/nvgpu /usr/local/nvidia/lib64 "
    "/usr/local/nvidia/lib /.singularity.d/libs /run/nvidia/driver/usr/lib/@-linux-gnu "
    "/run/nvidia/driver/usr/lib64";

/// Variables that name an install.
inline constexpr string_view toolkit_variables = "CUDA_HOME CUDA_PATH CUDA_PATH_V* CUDNN_PATH";

/// The parts of glibc. A process that has one has them all, at one version.
inline constexpr string_view glibc_parts =
    "libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libresolv.so.2 "
    "ld-linux-x86-64.so.2 ld-linux-aarch64.so.1 ld64.so.2";

}  // namespace catalog
CULOAD_END_DETAIL
