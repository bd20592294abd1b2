# shellcheck shell=sh
# For the scripts that run Windows programs. They source scripts/setup.sh first.

wine=/usr/lib/wine/wine64

# Debian's wine has no preloader, so a randomly placed heap sometimes covers an address that it
# needs, and a program then exits with 1 before it starts. This runs the calling script again without
# address randomisation, where the system allows that. Pass it the script's arguments.
restart_with_fixed_addresses() {
  no_randomisation=0x40000 # ADDR_NO_RANDOMIZE
  if [ $((0x$(cat /proc/self/personality) & no_randomisation)) -eq 0 ] && setarch -R true 2>/dev/null; then
    exec setarch -R sh "$0" "$@"
  fi
}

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
