#!/bin/sh
# Builds and runs the tests for another platform. Usage: tests/cross.sh mingw|aarch64
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
cd "$root"
need_build_tools
case ${1:-} in
mingw)
  install_packages g++-mingw-w64-x86-64-posix wine wine64 clang-19 lld-19
  fetch cu13 win12 win13
  export WINEPREFIX="$cache/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
  # Under wine's debugger a program that has crashed may exit with 0.
  export WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe=d'
  unset DISPLAY
  # The server and its services must not inherit a test's output, or CTest waits for them.
  mkdir -p "$WINEPREFIX"
  /usr/lib/wine/wineserver -p </dev/null >/dev/null 2>&1 || true
  trap '/usr/lib/wine/wineserver -k' EXIT
  /usr/lib/wine/wine64 wineboot </dev/null >/dev/null 2>&1
  /usr/lib/wine/wine64 winecfg -v win10 </dev/null >/dev/null 2>&1
  ;;
aarch64)
  install_packages g++-aarch64-linux-gnu qemu-user
  fetch cu13 arm12 arm13
  ;;
*)
  echo "usage: $0 mingw|aarch64" >&2
  exit 2
  ;;
esac
cmake --preset "$1"
cmake --build --preset "$1"
ctest --preset "$1" -j "$(nproc)"
