#!/bin/sh
# Builds the kinds of code that only the newest nvcc has. Usage: build_newest.sh CACHE OUTPUT
set -eu
source=$(cd "$(dirname "$0")" && pwd)
kernel=$source/kernel.cu
nvcc="$1/nvcc135/nvidia/cu13/bin/nvcc -L $1/nvcc135/nvidia/cu13/lib"
tile="$nvcc -std=c++20 --enable-tile"
rm -rf "$2" && mkdir -p "$2" && cd "$2"
sass() { for arch in "$@"; do printf ' -gencode arch=compute_%s,code=sm_%s' "$arch" "$arch"; done; }
ptx() { for arch in "$@"; do printf ' -gencode arch=compute_%s,code=compute_%s' "$arch" "$arch"; done; }

# shellcheck disable=SC2046 # sass and ptx print several options
{
  $nvcc --concat $(sass 100 120) -fatbin "$kernel" -o concat.fatbin
  $nvcc --concat $(sass 80 90a 100) $(ptx 90a 100) -lineinfo -fatbin "$kernel" -o concat_mixed.fatbin
  $nvcc --concat $(sass 100 120) -c "$source/no_kernel.cu" -o concat_empty.o

  $tile -arch=sm_100 -c "$source/tile.cu" -o tile.o
  $tile --concat $(sass 100 120f) -c "$source/tile.cu" -o tile_sass.o

  # Ordinary kernels, built with Tile enabled.
  $tile $(sass 100) -c "$kernel" -o no_tile.o
  $tile -arch=sm_100 --compress-mode=size -c "$kernel" -o no_tile_packed.o
  $tile -arch=sm_100 -dc "$kernel" -o no_tile_rdc.o

  echo 'int main() {}' >plain.cpp
  $nvcc -arch=sm_100 -dlink no_tile_rdc.o -o link.o
  $nvcc --no-device-link no_tile_rdc.o tile.o link.o plain.cpp -o tile_link_last
}
touch "done"
