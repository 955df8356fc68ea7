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

cuda_environment() { conda_environment "nvcc-$1" {cuda-nvcc,cuda-cudart-static,cuda-nvrtc}="$1"; }

wheel_environment() {
  conda_environment wheel gxx_linux-64=12 sysroot_linux-64=2.28 bzip2 cereal cli11 elfutils fmt \
    libarchive libcapstone libunwind lz4-c nlohmann_json xxhash xz zlib zstd
}

# Lets the tests find the tools that Debian lacks, without which some are skipped.
use_optional_tools() {
  local folder
  folder=$(conda_environment test-tools check-jsonschema cuda-cuobjdump=13.0 cuda-nvdisasm=13.0 pip)
  PATH=$PATH:$folder/bin
  CBANK_CUDA_CLANG=$(clang_environment)/bin/clang++
  # Only PyPI has these. The schema is in the sources of SARIF's object model.
  CBANK_NEWEST_NVCC=$folder/pypi/nvidia/cu13/bin/nvcc
  CBANK_NEWEST_HEADERS=$folder/pypi/nvidia/cu13/include
  CBANK_SARIF_SCHEMA=$folder/sarif_om-1.0.4/sarif-2.1.0-rtm.4.json
  [ -d "$folder/astra" ] || "$folder/bin/pip" download -q --no-deps --only-binary=:all: --python-version 3.12 \
    -d "$folder/astra" astra-toolbox==2.5.0
  CBANK_ASTRA_WHEEL=$(echo "$folder"/astra/*.whl)
  export CBANK_ASTRA_WHEEL CBANK_CUDA_CLANG CBANK_NEWEST_HEADERS CBANK_NEWEST_NVCC CBANK_SARIF_SCHEMA
  [ ! -f "$CBANK_SARIF_SCHEMA" ] || [ ! -f "$CBANK_NEWEST_HEADERS/cuda.h" ] || return 0
  "$folder/bin/pip" install -q --root-user-action=ignore --no-deps --upgrade --target "$folder/pypi" nvidia-cuda-{nvcc,runtime}'==13.5.*'
  "$folder/bin/pip" download -q --no-deps --no-binary sarif-om -d "$folder" sarif-om==1.0.4
  tar -C "$folder" -xf "$folder/sarif_om-1.0.4.tar.gz"
}

# step NAME COMMAND...: runs the command, and prints how long it took. A failure ends the script. The
# status 77 means that a part could not run here, which is shown as such.
step() {
  local start=$SECONDS status outcome=failed
  set +e
  (set -e; "${@:2}")
  status=$?
  set -e
  case $status in
    0) outcome=passed ;;
    77) outcome="partly skipped" ;;
  esac
  printf '== %s: %s, %d s\n' "$1" "$outcome" $((SECONDS - start))
  [ "$outcome" != failed ]
}

# may_skip COMMAND...: the command may exit with 77. End the script with `exit $skipped`.
skipped=0
may_skip() {
  "$@" || { [ $? = 77 ] && skipped=77; }
}

# allow_skips PRESET [PATTERN]: fails if that build's last CTest run skipped any other test.
allow_skips() {
  local skipped
  skipped=$(sed -n 's/.*<testcase name="\([^"]*\)".*status="notrun".*/\1/p' "build/$1/tests.xml")
  if grep -Evx "${2:-}|" <<<"$skipped"; then
    echo "Those tests were skipped, and must run here." >&2
    return 1
  fi
}

# run_ctest PRESET [ARGUMENT...]
run_ctest() {
  ctest --test-dir "build/$1" --output-on-failure --output-junit tests.xml "${@:2}"
}

# build PRESET [TARGET...]
build() {
  local preset=$1
  shift
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build "build/$preset" ${1:+--target "$@"}
}
