#!/bin/sh
# Builds as MSVC's tools would, with clang-cl and lld-link on wine's and libc++'s headers. It checks
# the headers' syntax, and runs link stubs under wine.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
# shellcheck source=tests/wine.sh
. "$root/tests/wine.sh"
restart_with_fixed_addresses "$@"
install_packages clang-tools-19 lld-19 g++-mingw-w64-x86-64-posix
fetch cu13
mkdir -p "$cache/clang-cl" && cd "$cache/clang-cl"
headers=$PWD/usr/include/wine/wine
if [ ! -f shim.h ]; then
  # Unpacked, not installed: libc++ 19 would remove the system's own.
  apt-get download libwine-dev libc++-19-dev
  for archive in *.deb; do dpkg-deb -x "$archive" .; done
  sed -i '/^#define InterlockedCompareExchange128 _Interlocked/d' "$headers/windows/winnt.h"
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

compile() {
  clang-cl-19 /W4 /WX /GS- /Zl -mcx16 -D_LIBCPP_NO_VCRUNTIME -D_LIBCPP_NO_AUTO_LINK \
    -D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS "/I$root/include" /imsvc "$headers/msvcrt" /imsvc "$headers/windows" "$@"
}
compile_cpp() {
  compile /std:c++17 /EHs "/FI$cache/clang-cl/shim.h" -Xclang -isystem -Xclang "$cache/clang-cl/usr/lib/llvm-19/include/c++/v1" "$@"
}

work=$root/build/clang-cl
mkdir -p "$work/stand_in" && cd "$work"
set --
for folder in "$cache"/cu13/*/nvidia/*/include "$cache"/cu13/*/nvidia/*/include/cccl; do set -- "$@" /imsvc "$folder"; done
ours='#include <cuload/cusolver.hpp>\n#include <cuload/cudnn.hpp>\n'
use='void use() { cuload::cusolver_dn_handle handle; cuload::check(CULOAD_FN(cudaMalloc)(nullptr, 0)); }\n'
for text in "#include <windows.h>\n$ours$use" "$ours#include <windows.h>\n$use"; do
  printf '%b' "$text" >check.cpp
  compile_cpp /Zs "$@" check.cpp
done
echo "clang-cl: the headers pass, with windows.h before and after them"

cat >stubs.cpp <<'END'
#include <cuload/link_stubs.hpp>
CULOAD_STUB_LIBRARY(cutensor, "cutensor.dll", (), (), nullptr, throw_error)
CULOAD_STUB(cutensor, cutensorMany)
CULOAD_STUB(cutensor, cutensorVariadic)
CULOAD_STUB_LIBRARY(nvml, "nvml.dll", (), (), nullptr, return_status)
CULOAD_STUB(nvml, nvmlInit_v2)
END
sources=$root/tests/consumer/projects/stubs
compile_cpp /c /DCULOAD_COMPILED /Tpstubs.cpp "/Tp$sources/arguments.cpp" "/Tp$root/cmake/compiled.cpp"
compile_cpp /c /w "/Tp$root/tests/clang_cl/runtime.cpp"
compile /c "/Tc$root/tests/clang_cl/fallback.c"
cp stubs.obj stubs_of_another_target.obj
x86_64-w64-mingw32-g++-posix -shared -static "$sources/stand_in.cpp" -o stand_in/cutensor.dll

# MinGW's import libraries lack these two.
printf 'LIBRARY ucrtbase.dll\nEXPORTS ceilf\n' >math.def
printf 'LIBRARY ntdll.dll\nEXPORTS __chkstk\n' >stack.def
for name in math stack; do lld-link-19 /machine:x64 /def:$name.def /out:$name.lib; done
for name in arguments fallback; do
  lld-link-19 /nodefaultlib /entry:start /subsystem:console /WX /out:$name.exe $name.obj stubs.obj \
    stubs_of_another_target.obj compiled.obj runtime.obj math.lib stack.lib \
    /usr/x86_64-w64-mingw32/lib/libkernel32.a /usr/x86_64-w64-mingw32/lib/libucrtbase.a
done

start_wine
all='1 1.5 2 2.5 3 3.5 4 4.5 5 5.5 6 6.5 7 7.5 8 8.5 9 9.5 10 10.5'
printf '%s\r\n' not_found "$all" "$all" '0.25 7 0.75' '12 not_found' >expected
{ $wine arguments.exe stand_in && $wine fallback.exe; } </dev/null >output
diff expected output
echo "clang-cl: link stubs throw, return a status, and pass every argument on"
