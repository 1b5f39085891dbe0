# shellcheck shell=bash
# What the scripts in this folder share. Source it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What any build needs, pip's too. pip brings its own CMake and Ninja.
build_packages=(python3 clang-22 lld-22 llvm-22-dev libclang-22-dev libpolly-22-dev zlib1g-dev libzstd-dev
  libxxhash-dev libfmt-dev libcli11-dev nlohmann-json3-dev libstb-dev opencl-c-headers opencl-clhpp-headers
  ocl-icd-opencl-dev libboost-context1.74-dev spirv-headers spirv-tools)
checkout_packages=("${build_packages[@]}" cmake ninja-build ccache llvm-22-tools libgtest-dev libgmock-dev)
# shellcheck disable=SC2034
packaging_packages=(dpkg-dev python3-pip)

die() {
  printf '%s\n' "$@" >&2
  exit 1
}

on_debian_12() {
  # shellcheck source=/dev/null
  [[ -r /etc/os-release ]] && (. /etc/os-release && [[ ${ID-} == debian && ${VERSION_ID-} == 12 ]])
}

# Prints those of the named Debian packages that are missing. Elsewhere it names them all, and lets the build try.
missing_packages() {
  if ! on_debian_12; then
    echo "This is not Debian 12, so nothing is installed for you. Runnel needs the equivalents of: $*" >&2
    return
  fi
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

# Installs them.
need_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    </dev/null >&2 || die "The packages could not be installed. LLVM 22 is in the bookworm-security suite."
}

# Provides build/dap-gdb/bin/gdb, which is new enough for `runnel debug --dap`: the system's, or else conda-forge's.
need_dap_gdb() {
  local folder=$root/build/dap-gdb version
  [[ ! -x $folder/bin/gdb ]] || return 0
  version=$(gdb --version 2>/dev/null | sed -nE '1s/.* ([0-9]+)[^ ]*$/\1/p')
  if ((${version:-0} >= 16)); then
    mkdir -p "$folder/bin"
    ln -sf "$(command -v gdb)" "$folder/bin/gdb"
  else
    command -v micromamba >/dev/null &&
      micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge gdb=16.3 >&2
  fi
}

# Builds the named targets. Standard output is left to the program that runs next.
build() {
  need_packages "${checkout_packages[@]}"
  local tool
  for tool in cmake ninja; do
    command -v "$tool" >/dev/null || die "$tool is not installed. See docs/building.md."
  done
  [[ -f $root/build/build.ninja ]] || cmake -S "$root" --preset default >&2
  ninja -C "$root/build" "$@" >&2
}

# run_instrumented TARGET PREFIX [CTEST OPTION...]: builds and runs tests that need the sanitizers' libraries.
run_instrumented() {
  need_packages libclang-rt-22-dev
  build "$1"
  exec ctest --test-dir "$root/build" --build-config Instrumented --tests-regex "^$2\\." --parallel "$(nproc)" \
    --output-on-failure --no-tests=error "${@:3}"
}
