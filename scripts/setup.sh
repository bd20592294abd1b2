# shellcheck shell=sh
# Shared by the scripts that set a machine up. They set $root, and source this.

cache=${CULOAD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cuload}

is_installed() { dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "cuload: not a Debian system; these are taken as installed: $*"
    return 0
  fi
  missing=
  for package in "$@"; do
    is_installed "$package" || missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  echo "cuload: installing from the system's packages:$missing"
  as_root apt-get -qq update
  # shellcheck disable=SC2086 # $missing is a list
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends $missing
}

# Takes pairs of a command and its package, and installs those whose command is not there.
need_commands() {
  wanted=
  while [ $# -gt 0 ]; do
    command -v "$1" >/dev/null || wanted="$wanted $2"
    shift 2
  done
  # shellcheck disable=SC2086 # $wanted is a list
  [ -z "$wanted" ] || install_packages $wanted
}

# CMake gets doctest, Catch2, CLI11 and nlohmann/json by itself.
need_build_tools() { need_commands c++ g++ cmake cmake ninja ninja-build readelf binutils; }

# Downloads sets of NVIDIA's files, named as in downloads.ini.
fetch() {
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3 python3-pip
  # shellcheck disable=SC2154 # the caller sets $root
  python3 "$root/scripts/fetch.py" "$@"
}

# Prints the directories of a set's wheels, joined as for PYTHONPATH.
wheels_of() { printf '%s:' "$cache/$1"/*; }

# Creates a virtual environment in the given directory, unless there is one.
need_virtual_environment() {
  [ ! -x "$1/bin/pip" ] || return 0
  if ! python3 -m venv "$1"; then
    install_packages python3-venv
    python3 -m venv "$1"
  fi
}

# Installs Python tools into an environment in the cache, and puts them on PATH.
need_python_tools() {
  need_virtual_environment "$cache/tools"
  "$cache/tools/bin/pip" install -q "$@"
  PATH=$cache/tools/bin:$PATH
}

# Installs Conan and Meson, and puts them last on PATH, so that their environment hides no python3.
need_package_managers() {
  need_virtual_environment "$cache/package-managers"
  "$cache/package-managers/bin/pip" install -q conan==2.35.0 meson==1.13.1
  PATH=$PATH:$cache/package-managers/bin
}
