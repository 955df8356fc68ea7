# Sourced by the other scripts. Leaves the shell in the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if ! command -v nvcc >/dev/null && [ -x /usr/local/cuda/bin/nvcc ]; then
  PATH=$PATH:/usr/local/cuda/bin
fi
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Installs whatever is missing from the named lists in scripts/packages.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu: install the equivalents of scripts/packages/*.txt yourself."
    return
  fi
  local list package missing=() as_root=()
  for list in "$@"; do
    for package in $(<"scripts/packages/$list.txt"); do
      if [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
        missing+=("$package")
      fi
    done
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing with apt-get: ${missing[*]}"
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Prints the folder of a conda-forge environment, which is made on first use.
conda_environment() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/cbank/$1
  shift
  if [ ! -d "$folder/conda-meta" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "micromamba is needed to install $* from conda-forge" >&2
      return 1
    fi
    echo "Installing from conda-forge into $folder: $*" >&2
    micromamba create -q -y -p "$folder" -c conda-forge "$@" >&2 || { rm -rf "$folder"; return 1; }
  fi
  echo "$folder"
}

clang_environment() { conda_environment clang-22 clang-tools=22 clangxx=22; }

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build "build/$preset" ${1:+--target "$@"}
}
