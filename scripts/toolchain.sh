# shellcheck shell=bash
# Finds or installs compilers and libraries: a conda-forge environment, or failing that the system's packages.

lusine_cache=${XDG_CACHE_HOME:-$HOME/.cache}/lusine
export LUSINE_ENV=${LUSINE_ENV:-$lusine_cache/env}

say() { echo "lusine: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# exclusively LOCK COMMAND... waits for any other process that holds the file LOCK.
exclusively() {
  local lock=$1
  shift
  mkdir -p "$(dirname "$lock")"
  {
    if has flock; then flock 9; fi
    "$@" 9>&-
  } 9>"$lock"
}

# The variables are there for shells in which a manager is only a function.
package_manager() {
  local name
  for name in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if type -P "$name"; then return; fi
  done
  return 1
}

# An environment keeps a copy of the file that it was made from, written last, so an interrupted install is resumed.
is_installed() { cmp -s "$1" "$2/.installed.yml"; }

install_environment() {
  local file=$1 prefix=$2 manager=$3 verb
  if is_installed "$file" "$prefix"; then return; fi
  case $(basename "$manager"),$([[ -d $prefix/conda-meta ]] && echo present) in
    micromamba,present) verb=(install --yes) ;;
    micromamba,) verb=(create --yes) ;;
    *,present) verb=(env update) ;;
    *) verb=(env create) ;;
  esac
  say "installing the packages of $file in $prefix"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$manager" "${verb[@]}" --prefix "$prefix" --file "$file" >&2 ||
    fail "$manager could not install the packages of $file"
  cp "$file" "$prefix/.installed.yml"
}

# provide_environment FILE PREFIX succeeds if PREFIX then holds an environment.
provide_environment() {
  local file=$1 prefix=$2 manager
  if is_installed "$file" "$prefix"; then return; fi
  if manager=$(package_manager); then
    exclusively "$prefix.lock" install_environment "$file" "$prefix" "$manager"
  elif [[ -e $prefix/.installed.yml ]]; then
    say "$file has changed, but there is no micromamba, mamba or conda to update $prefix with"
  else
    return 1
  fi
}

# Installs Debian or Ubuntu packages as root, and tells anyone else the command.
provide_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then return; fi
  if ((EUID != 0)); then
    fail "packages are missing. Install them, then try again:
    sudo apt-get update && sudo apt-get install --no-install-recommends ${missing[*]}"
  fi
  say "installing ${missing[*]}"
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

use_system_packages() {
  has apt-get || fail "install micromamba, mamba or conda, then try again: without one, only Debian and Ubuntu are set up"
  say "no micromamba, mamba or conda, so using the system's packages. They lack wgpu-native, for --backend gpu," \
    "and the linters"
  local packages
  mapfile -t packages < <(grep -v '^#' scripts/debian-packages.txt)
  # Node.js from its makers brings its own npm, and conflicts with Debian's.
  has npm || packages+=(nodejs npm)
  provide_packages "${packages[@]}"
  export CC=/usr/bin/gcc CXX=/usr/bin/g++ CMAKE_PREFIX_PATH=/usr/lib/llvm-19
}

# Leaves the choice in the variables that CMakePresets.json reads.
use_toolchain() {
  if provide_environment environment.yml "$LUSINE_ENV"; then
    export PATH=$LUSINE_ENV/bin:$PATH CC=$LUSINE_ENV/bin/gcc CXX=$LUSINE_ENV/bin/g++ CMAKE_PREFIX_PATH=$LUSINE_ENV
  else
    use_system_packages
  fi
}

# Succeeds if the environment of the Python tests is then there.
use_python() {
  export LUSINE_PYTHON=${LUSINE_PYTHON:-$lusine_cache/python}
  provide_environment tests/python.yml "$LUSINE_PYTHON"
}

use_peers() {
  export LUSINE_PEERS=${LUSINE_PEERS:-$lusine_cache/peers}
  provide_environment bench/peers.yml "$LUSINE_PEERS" ||
    fail "the benchmarks' peers need micromamba, mamba or conda"
}

# Succeeds if Emscripten is then there.
use_emscripten() {
  export LUSINE_EMSCRIPTEN=${LUSINE_EMSCRIPTEN:-$lusine_cache/emscripten}
  provide_environment browser/environment.yml "$LUSINE_EMSCRIPTEN"
}

use_packaging() {
  export LUSINE_PACKAGING=${LUSINE_PACKAGING:-$lusine_cache/packaging}
  provide_environment packaging/tools.yml "$LUSINE_PACKAGING" ||
    fail "the packaging tools need micromamba, mamba or conda"
}
