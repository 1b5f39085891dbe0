# shellcheck shell=bash
# Installs what packaging/dependencies.txt lists, from Debian 12 or from conda-forge. common.sh sources it.
: "${root:?}"

# listed debian|conda PURPOSE...
listed() {
  local column=2
  [[ $1 == debian ]] || column=3
  awk -v column=$column -v purposes=" ${*:2} " -v platform="linux-$(uname -m | sed s/x86_//)" \
    'index(purposes, " " $1 " ") && NF && $column != "-" { sub("@PLATFORM@", platform, $column); print $column }' \
    "$root/packaging/dependencies.txt"
}

on_debian_12() {
  # shellcheck source=/dev/null
  [[ -r /etc/os-release ]] && (. /etc/os-release && [[ ${ID-} == debian && ${VERSION_ID-} == 12 ]])
}

# missing_from_debian PURPOSE...
missing_from_debian() {
  local package
  for package in $(listed debian "$@"); do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || echo "$package"
  done
}

can_be_root() { ((EUID == 0)) || { command -v sudo >/dev/null && { sudo -n true 2>/dev/null || sudo -v; }; }; }

# need_from_debian PURPOSE...
need_from_debian() {
  if ! on_debian_12; then
    echo "This is not Debian 12, so it must have its own $(listed debian "$@" | xargs)" >&2
    return
  fi
  local missing as_root=()
  mapfile -t missing < <(missing_from_debian "$@")
  ((${#missing[@]})) || return 0
  can_be_root || die "As root, run: apt-get install ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    </dev/null >&2 || die "The packages could not be installed. LLVM 22 is in the bookworm-security suite."
}

# In a shell that they have set up, micromamba and conda are functions, and these variables name the programs.
conda_program() { type -P micromamba "${MAMBA_EXE-}" mamba conda "${CONDA_EXE-}" pixi | head -n 1; }
has_conda() { [[ -n $(conda_program) ]]; }

# need_from_conda NAME PURPOSE...: makes the environment build/conda/NAME.
need_from_conda() {
  local folder=$root/build/conda/$1 packages manager=("$(conda_program)")
  mapfile -t packages < <(listed conda "${@:2}")
  [[ $(cat "$folder/.listed" 2>/dev/null) != "$folder ${packages[*]}" ]] || return 0
  has_conda || die "Install micromamba, conda or pixi, with which this script gets its packages from conda-forge."
  [[ ${manager[0]} != */pixi ]] || manager+=(exec --channel conda-forge micromamba)
  echo "Installing ${packages[*]} in $folder" >&2
  rm -rf "$folder"
  "${manager[@]}" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "${packages[@]}" \
    </dev/null >&2 || die "The packages could not be installed."
  echo "$folder ${packages[*]}" >"$folder/.listed"
}
