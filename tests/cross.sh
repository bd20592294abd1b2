#!/bin/sh
# Builds and runs the tests for another platform.
# Usage: tests/cross.sh mingw|aarch64 [FILES]. FILES, such as "arm;linux", limits it to those tests.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
# shellcheck source=tests/wine.sh
. "$root/tests/wine.sh"
[ "${1:-}" != mingw ] || restart_with_fixed_addresses "$@"
cd "$root"
need_build_tools
case ${1:-} in
mingw)
  install_packages g++-mingw-w64-x86-64-posix clang-19 lld-19 llvm
  fetch cu13 win12 win13
  start_wine
  ;;
aarch64)
  install_packages g++-aarch64-linux-gnu qemu-user
  fetch cu13 arm12 arm13 arm-glibc217
  ;;
*)
  echo "usage: $0 mingw|aarch64 [FILES]" >&2
  exit 2
  ;;
esac
cmake --preset "$1" "-DCULOAD_TEST_FILES=${2:-}"
cmake --build --preset "$1"
ctest --preset "$1" -j "$(nproc)"
