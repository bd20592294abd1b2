#!/bin/sh
# Builds and runs the tests that need a GPU, with a CUDA toolkit alone and no network. It fails if
# none ran, and writes build/gpu/report.txt. Some tests fill the first GPU's memory for a few
# seconds, so run it on one that nobody else is using.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
nvcc=$(command -v nvcc || echo "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc")
work=$root/build/gpu
cuda=$("$nvcc" --version 2>&1 | sed -n 's/.*release \([0-9]*\)\..*/\1/p')
deadline=$(($(date +%s) + 540))

build_tests() {
  # The headers of cuDNN's wheel come first, since that is the cuDNN which is tested.
  cudnn=$(python3 -c 'import nvidia.cudnn as m; print(list(m.__path__)[0])' 2>/dev/null || echo "$work")
  for source in "$root/cmake/compiled.cpp" "$root/src/doctor/doctor.cpp" "$root/src/advice/at_start.cpp" \
    "$root"/tests/gpu/*.cpp; do
    "$nvcc" -std=c++17 -DCULOAD_COMPILED -I "$root/include" -I "$root/src" -I "$cudnn/include" -c "$source" \
      -o "$work/$(basename "$source").o" &
  done
  for arch in $("$nvcc" --list-gpu-code | sed 's/sm_//') 90a 100a 100f 120f; do
    for code in sm compute; do
      # An older toolkit does not know the last few.
      "$nvcc" -fatbin "-gencode=arch=compute_$arch,code=${code}_$arch" "$root/tests/device/kernel.cu" \
        -o "$work/${code}_$arch.fatbin" 2>/dev/null || true
    done
  done
  wait
  # Without them the tests of kernels would all be skipped.
  ls "$work"/sm_*.fatbin "$work"/compute_*.fatbin >/dev/null || return 1
  "$nvcc" -cudart=none "$work"/*.o -o "$work/gpu_tests" -ldl -lpthread
}

# Status 77 is a skip. A crash or a time-out prints no line of its own.
run_one() {
  name=$1 seconds=$2
  shift 2
  left=$((deadline - $(date +%s)))
  if [ "$left" -le 0 ]; then
    echo "FAILED $name: no time was left for it"
    return
  fi
  status=0
  timeout -k 5 "$((seconds < left ? seconds : left))" "$@" || status=$?
  case $status in
    0 | 77) ;;
    *) echo "FAILED $name: exit status $status" ;;
  esac
}

# The command needs CLI11 and nlohmann/json, which cannot be fetched here. So it may be built elsewhere.
find_command() {
  for command in "${CULOAD:-}" "$root/build/default/bin/cuload" "$root/build/test/bin/cuload" cuload; do
    if "$command" --version >/dev/null 2>&1; then
      echo "$command"
      return
    fi
  done
}

run_tests() {
  date -u
  uname -srm
  "$nvcc" --version | tail -n 2
  nvidia-smi --query-gpu=name,driver_version,compute_cap,memory.total --format=csv || true
  if ! build_tests; then
    echo "FAILED build"
    return
  fi
  for name in doctor_and_init handles product named_devices pool verdicts driver_off_the_path \
    sticky_error fork pool_on_full_card full_card full_card_without_context; do
    run_one "$name" 60 "$work/gpu_tests" "$name" "$work"
  done
  if command -v python3 >/dev/null; then
    run_one frameworks 180 python3 "$root/tests/gpu/frameworks.py" "$work/gpu_tests" "$work" "$cuda"
    cuload=$(find_command)
    if [ -n "$cuload" ]; then
      run_one doctor 240 python3 -B "$root/tests/gpu/doctor.py" "$cuload" "$work"
    else
      echo "SKIPPED doctor: build the command with examples/demo.sh, or name one in CULOAD"
    fi
  else
    echo "SKIPPED frameworks: there is no python3"
  fi
  run_one thresholds 240 "$work/gpu_tests" thresholds "$work"
}

if ! sh "$root/tests/gpu/if_gpu.sh" true; then
  echo "FAILED: nothing ran" >&2
  exit 1
fi
rm -rf "$work" && mkdir -p "$work"
run_tests 2>&1 | tee "$work/report.txt"

count() { grep -c "^$1" "$work/report.txt" || true; }
passed=$(count PASSED) failed=$(count FAILED)
echo "$passed passed, $(count SKIPPED) skipped, $failed lines of failures" | tee -a "$work/report.txt"
echo "The report is $work/report.txt. It contains this machine's paths and variables."
[ "$failed" = 0 ] && [ "$passed" != 0 ]
