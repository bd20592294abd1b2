#!/bin/sh
# Builds a manylinux_2_17_x86_64 wheel for each interpreter, with g++ 9 against glibc 2.17.
# Usage: scripts/build_wheels.sh DIRECTORY PYTHON...
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"

if [ $# -lt 2 ]; then
  echo "usage: $0 DIRECTORY PYTHON..." >&2
  exit 2
fi
output=$1
shift

fetch gcc9
need_python_tools auditwheel==6.8.2 patchelf==0.19.3.0
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

compiler=$cache/gcc9/bin/x86_64-conda-linux-gnu-g++
# conda-forge's specs file gives every binary an RPATH into the toolchain. The built-in ones do not.
"$compiler" -dumpspecs >"$work/specs"

for python in "$@"; do
  # The host's /usr/include has another glibc's headers, so CLI11 and nlohmann/json come from elsewhere.
  CXX=$compiler LDFLAGS="-specs=$work/specs" "$python" -m pip wheel --no-deps --wheel-dir "$work/wheels" \
    --config-settings="cmake.define.CMAKE_IGNORE_PATH=/usr/include;/include" "$root"
done
auditwheel repair --plat manylinux_2_17_x86_64 --only-plat --wheel-dir "$output" "$work"/wheels/*.whl
