#!/bin/sh
# Fuzzes each parser under ASan and UBSan, from seeds built here.
# Usage: tests/fuzz/run.sh [SECONDS [TARGET...]]. With 0 seconds, a short pass from a fixed seed.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
seconds=${1:-600}
[ $# -gt 0 ] && shift
[ $# -gt 0 ] || set -- elf pe archive fatbin ld_cache metadata conda machine constraint trace
install_packages clang libclang-rt-dev g++-mingw-w64-x86-64-posix
fetch nvcc129

work=$root/build/fuzz
mkdir -p "$work" && cd "$work"
clang++ -std=c++17 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -I "$root/include" -I "$root/src" "$root/tests/fuzz/fuzz.cpp" -o fuzz

mkdir -p elf pe archive fatbin ld_cache metadata conda machine constraint trace
echo 'int puts(const char*); int cublasCreate_v2(void) { return puts(""); }' >seed.c
echo 'libcublas.so.12 { global: *; };' >seed.map
for hash in gnu sysv; do
  cc -shared -s -fPIC seed.c -o elf/$hash.so \
    -Wl,--hash-style=$hash,-soname,libcublas.so.12,--version-script=seed.map,-rpath,/opt,-z,noseparate-code
done
printf '1 VERSIONINFO\nBEGIN\nBLOCK "StringFileInfo"\nBEGIN\nBLOCK "040904b0"\nBEGIN\n%s\nEND\nEND\nEND\n' \
  'VALUE "FileDescription", "Seed, Version 12.9.2"' | x86_64-w64-mingw32-windres -o resource.o
x86_64-w64-mingw32-gcc-posix -shared -s -nostdlib -e 0 seed.c resource.o -lmsvcrt -o pe/cublas64_12.dll
nvcc="$cache/nvcc129/bin/nvcc -ccbin g++ -I $cache/nvcc129/targets/x86_64-linux/include $root/tests/device/kernel.cu"
$nvcc -arch=sm_90a -fatbin -o fatbin/plain.fatbin
$nvcc -arch=sm_86 -cubin -o fatbin/bare.cubin
$nvcc -arch=sm_86 -c -o fatbin/object.o
$nvcc -arch=sm_86 -dc -o fatbin/relocatable.o
if [ -d "$cache/nvcc135" ]; then
  newest="$cache/nvcc135/nvidia/cu13/bin/nvcc -std=c++20 --enable-tile $root/tests/device/tile.cu"
  $newest -arch=compute_100 -code=sm_100,sm_120,compute_100 --concat -lineinfo -c -o fatbin/tile.o
fi
cp pe/cublas64_12.dll fatbin/
ar rc archive/seed.a fatbin/relocatable.o resource.o
head -c 4096 /etc/ld.so.cache >ld_cache/start
printf 'nvidia/cublas/lib/libcublas.so.12,sha256=x,123\r\n"a,b/lib.so",,\n' >metadata/record
printf '#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n# define CUDART_VERSION 12090\n' >metadata/header
printf '\357\273\277import os\n../more\n' >metadata/pth
printf 'Requires-Dist: cuda-toolkit[cublas] (>=12.1,==12.*);\n (extra == "a" or python_version < "3.9")\n' >metadata/requires
printf 'home = /usr/bin\nversion = 3.12.1\n' >metadata/pyvenv
printf 'libcudart-256e6409.so.12.1.105' >metadata/renamed
printf 'nvidia_cublas_cu12' >metadata/name
printf '{"depends": ["cuda-version >=12.9,<13.0a0", "libcublas 12.9.*"], "paths": [%s]}' \
  '{"_path": "lib/libcudnn.so.9", "size_in_bytes": 123}' >conda/record
printf 'MIG-GPU-0123abcd/1/0, 1,1' >machine/visible_devices
printf 'MemTotal:  1024 kB\nvideo:x:44:user\n' >machine/files
printf 'cuDNN >= 9.1, !=9.10.0, <10, ~=9.1, ==9.*' >constraint/all
LD_DEBUG=libs,files /bin/true 2>trace/start
printf 'libcublas.so.12' >constraint/soname

limit="-max_total_time=$seconds"
[ "$seconds" -gt 0 ] || limit="-runs=20000 -seed=1"
for target in "$@"; do
  # shellcheck disable=SC2086 # $limit is several options
  FUZZ_TARGET=$target ./fuzz $limit -timeout=10 -rss_limit_mb=1024 -max_len=32768 \
    -artifact_prefix="$target-" "$target" >"$target.log" 2>&1 || { tail -40 "$target.log"; exit 1; }
  echo "fuzz $target: $(tail -1 "$target.log")"
done
