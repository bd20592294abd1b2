#!/bin/sh
# Builds cuload, and loads the real cudart, cuBLAS, cuSOLVER and cuDNN. It gets what is missing.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
cd "$root"
need_build_tools
cmake --preset default
cmake --build --preset default --target cuload_cli

set -- cudart cublas cusolver cudnn
if ! build/default/bin/cuload find "$@" >/dev/null 2>&1; then
  echo "cuload: this machine has no CUDA with all four libraries, so NVIDIA's wheels are used"
  fetch cu13
  PYTHONPATH=$(wheels_of cu13)${PYTHONPATH:-}
  export PYTHONPATH
  cmake --preset default >/dev/null
fi
cmake --build --preset default

if [ -x build/default/bin/versions ]; then
  printf '\n$ build/default/bin/versions\n'
  build/default/bin/versions || true # its headers may be of another CUDA than the four
fi
printf '\n$ build/default/bin/cuload load %s\n' "$*"
build/default/bin/cuload load "$@"
