# shellcheck shell=sh
# For the scripts that run Windows programs. They source scripts/setup.sh first.

wine=/usr/lib/wine/wine64

# Starts wine's server, which ends with the calling script.
start_wine() {
  install_packages wine wine64
  # shellcheck disable=SC2154 # scripts/setup.sh sets $cache
  export WINEPREFIX="$cache/wine" WINEDEBUG=-all LC_ALL=C.UTF-8
  # Under wine's debugger a program that has crashed may exit with 0.
  export WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe=d'
  unset DISPLAY
  # The server and its services must not inherit a test's output, or CTest waits for them.
  mkdir -p "$WINEPREFIX"
  /usr/lib/wine/wineserver -p </dev/null >/dev/null 2>&1 || true
  trap '/usr/lib/wine/wineserver -k' EXIT
  $wine wineboot </dev/null >/dev/null 2>&1
  $wine winecfg -v win10 </dev/null >/dev/null 2>&1
}
