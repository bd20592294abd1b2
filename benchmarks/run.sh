#!/bin/sh
# Sets up what is missing, measures cuload beside its peers, and prints the table.
# Usage: benchmarks/run.sh [PART...]. The parts:
#   frameworks load python folders large interfaces command wheel install calls handle archs compile
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
build=$root/build/bench
python=$cache/benchmarks/bin/python

{
  need_build_tools
  need_commands strace strace
  need_commands unzip unzip
  fetch cu129 cu121 cu13 nvcc129
  [ -f "$build/build.ninja" ] || cmake -S "$root" -B "$build" -G Ninja -DCULOAD_EXAMPLES=OFF
  cmake "$build" -DCMAKE_BUILD_TYPE=Release -DCULOAD_BENCHMARKS=ON
  cmake --build "$build" --target all bench_drivers

  need_virtual_environment "$cache/benchmarks"
  "$python" -m pip install -q cuda-pathfinder==1.10.2
  # Only two parts need cuload's own package. With no arguments, every part runs.
  case " ${*:-python} " in *" python "* | *" interfaces "*)
    headers=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
    [ -f "$headers/Python.h" ] || install_packages python3-dev
    "$python" -m pip install -q --force-reinstall "$root"
    ;;
  esac
} >&2

exec "$python" "$root/benchmarks/table.py" --build "$build" --cache "$cache" "$@"
