#!/bin/sh
# Checks the headers' syntax as MSVC's driver would, with clang-cl on wine's and libc++'s headers.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
install_packages clang-tools-19
fetch cu13
mkdir -p "$cache/clang-cl" && cd "$cache/clang-cl"
wine=usr/include/wine/wine
if [ ! -f shim.h ]; then
  # Unpacked, not installed: libc++ 19 would remove the system's own.
  apt-get download libwine-dev libc++-19-dev
  for archive in *.deb; do dpkg-deb -x "$archive" .; done
  sed -i '/^#define InterlockedCompareExchange128 _Interlocked/d' $wine/windows/winnt.h
  # What libc++ expects of Microsoft's C library, and wine's lacks.
  cat >shim.h <<'END'
#define WINE_UNICODE_NATIVE 1
#include <locale.h>
#include <stdlib.h>
#include <time.h>
struct timespec { long long tv_sec; long tv_nsec; };
extern "C" float _strtof_l(const char*, char**, _locale_t);
extern "C" double _strtod_l(const char*, char**, _locale_t);
extern "C" int _isupper_l(int, _locale_t);
extern "C" int _islower_l(int, _locale_t);
bool isnan(double);
bool isinf(double);
#undef MB_CUR_MAX
#define MB_CUR_MAX 2
END
fi

set --
for folder in "$cache"/cu13/*/nvidia/*/include "$cache"/cu13/*/nvidia/*/include/cccl; do set -- "$@" /imsvc "$folder"; done
ours='#include <cuload/cusolver.hpp>\n#include <cuload/cudnn.hpp>\n'
use='void use() { cuload::cusolver_dn_handle handle; cuload::check(CULOAD_FN(cudaMalloc)(nullptr, 0)); }\n'
for text in "#include <windows.h>\n$ours$use" "$ours#include <windows.h>\n$use"; do
  printf '%b' "$text" >check.cpp
  clang-cl-19 /std:c++17 /EHsc /Zs /W4 /WX /permissive- -mcx16 -D_LIBCPP_NO_VCRUNTIME /FIshim.h "/I$root/include" \
    -Xclang -isystem -Xclang usr/lib/llvm-19/include/c++/v1 /imsvc $wine/msvcrt /imsvc $wine/windows "$@" check.cpp
done
echo "clang-cl: the headers pass, with windows.h before and after them"
