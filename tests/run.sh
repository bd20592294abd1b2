#!/bin/sh
# Builds and runs the tests, and gets what is missing.
# Usage: tests/run.sh [--all] [CTEST_OPTION...]. Without --all, tests of releases other than CUDA 13
# are skipped.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
cd "$root"
need_build_tools
install_packages python3
need_commands patchelf patchelf strip binutils
fetch cu13 nvcc13 packaging
if [ "${1:-}" = --all ]; then
  shift
  install_packages clang g++-mingw-w64-x86-64-posix musl libjemalloc2 libtcmalloc-minimal4 libmimalloc2.0
  need_commands rustc rustc
  fetch cu13-rest cudla nvenc cu13-more cu135 products gcc9 cu129 cu121 cu118 torch113 win13 rapids tensorrt-rtx nvmath \
    cuda92 cuda101 cuda111 cudnn80 driver575 driver595 stubs nvcc129 nvcc135 zig \
    pathfinder components components-conda win12 win-tools
else
  echo "cuload: other releases and real drivers are left out; --all downloads them (19 GB)"
fi
cmake --preset test
cmake --build --preset test
ctest --preset test -j "$(nproc)" "$@"
