#!/bin/sh
# Runs a MinGW link line with lld. Debian's g++ for MinGW ignores -fuse-ld, so clang drives it.
compiler=$1
shift
exec clang++-19 --target=x86_64-w64-mingw32 -fuse-ld=lld -Qunused-arguments -pthread \
  -L"$(dirname "$("$compiler" -print-libgcc-file-name)")" "$@"
