# shellcheck shell=bash
# What the scripts in this folder share. Source it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

# is_portable FOLDER: whether that build was configured with conda-forge's packages.
is_portable() { grep -qs '^RUNNEL_CONDA_PREFIX:' "$1/CMakeCache.txt"; }

# Whether build/ is made with conda-forge's packages, and not the system's. One that is configured stays as it is.
uses_conda() {
  if [[ -f $root/build/build.ninja ]]; then
    is_portable "$root/build"
  elif ! on_debian_12; then
    true
  else
    [[ -n $(missing_from_debian build checkout) ]] && has_conda && ! can_be_root
  fi
}

# build_in FOLDER PRESET TARGET...: standard output is left to the program that runs next.
build_in() {
  [[ -f $1/build.ninja ]] || cmake -S "$root" -B "$1" --preset "$2" >&2
  ninja -C "$1" "${@:3}" >&2
}

need_portable_toolchain() {
  need_from_conda build build checkout
  PATH=$root/build/conda/build/bin:$PATH
}

# Builds the named targets in build/.
build() {
  if uses_conda; then
    need_portable_toolchain
    build_in "$root/build" portable "$@"
  else
    need_from_debian build checkout
    build_in "$root/build" default "$@"
  fi
}

# For pip, which must not install system packages: prints the preset that can be built here.
preset_for_pip() {
  if on_debian_12 && [[ -z $(missing_from_debian build) ]]; then
    echo default
  elif on_debian_12 && ! has_conda; then
    die "Install micromamba, conda or pixi, or else, from Debian 12 with its bookworm-security suite:" \
      " sudo apt-get install $(missing_from_debian build | xargs)"
  else
    need_portable_toolchain
    echo portable
  fi
}

# run_instrumented TARGET PREFIX [CTEST OPTION...]: builds and runs tests that need the sanitizers' libraries.
run_instrumented() {
  uses_conda || need_from_debian sanitize
  build "$1"
  exec ctest --test-dir "$root/build" --build-config Instrumented --tests-regex "^$2\\." --parallel "$(nproc)" \
    --output-on-failure --no-tests=error "${@:3}"
}
