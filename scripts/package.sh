# shellcheck shell=bash
# Making the packages, and trying each as a user would. See docs/install.md.
#
# Each is built from a clone of HEAD, which is deleted before the package is tried.

routes=(wheel git conda)

# A Python that sees the packaging tools and NumPy, and into which pip can install.
new_python() { "$LUSINE_PACKAGING/bin/python" -m venv --system-site-packages "$1"; }

# The arguments of each route are the clone, the folder to install in, and the folder for the package.
install_wheel() {
  local python=$LUSINE_PACKAGING/bin/python
  "$python" -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$1/plain" "$1"
  rm -f "$3"/lusine-*.whl
  PATH=$LUSINE_PACKAGING/bin:$PATH "$python" "$1/packaging/bundle.py" "$1"/plain/*.whl "$LUSINE_ENV" "$3"
  new_python "$2"
  "$2/bin/python" -m pip install --quiet --no-index "$3"/lusine-*.whl
  if ldd "$2"/lib/python*/site-packages/lusine/{bin/lusine,_native*.so} | grep -F "$LUSINE_ENV"; then
    fail "the wheel still needs the environment that built it"
  fi
  # Its C++ runtime must get on with the system's, which other extensions load.
  "$2/bin/python" -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1]); import lusine; lusine.load("examples/bond.lus")' \
    "$(/sbin/ldconfig -p | awk '/libstdc\+\+\.so\.6 / && !found++ { print $NF }')"
}

install_git() {
  new_python "$2"
  "$2/bin/python" -m pip install --quiet --no-index --no-build-isolation "git+file://$1"
}

install_conda() {
  # npm needs the user's settings, but the recipe must not find the checkout's toolchain.
  env -u CC -u CXX -u CMAKE_PREFIX_PATH PATH="${PATH//$LUSINE_ENV\/bin:/}" \
    "$LUSINE_PACKAGING/bin/rattler-build" build --recipe "$1/packaging/conda/recipe.yaml" --channel conda-forge \
    --output-dir "$1/../channel" --env-isolation none
  rm -f "$3"/lusine-*.conda
  cp "$1"/../channel/*/lusine-*.conda "$3"
  "$(package_manager)" create --yes --quiet --prefix "$2" --override-channels \
    --channel "file://$(realpath "$1/../channel")" --channel conda-forge lusine
}

# try_installed PREFIX runs in an empty folder, with no environment activated.
try_installed() (
  cd "$(mktemp -d "$1/../trial.XXXX")" || exit
  local as_user=(env -i HOME="$PWD" PATH=/usr/bin:/bin) command=$1/bin/lusine
  "${as_user[@]}" "$command" run examples/bond.lus --out bond >/dev/null
  "${as_user[@]}" "$command" export examples/bond.lus --out bond.html
  "${as_user[@]}" "$command" export examples/cradle.lus --out cradle.html | grep "as WebAssembly"
  "${as_user[@]}" "$1/bin/python" -c 'import lusine
bond = lusine.load("examples/bond.lus")
assert bond.step(1000) == 1000 and all(check.passed for check in bond.checks())
assert bond["ends.position"][1, 0] == bond["body.r"]'
  "${as_user[@]}" "$command" verify --quick | tail -n 1
)

dev_package() {
  local chosen=("$@") route work
  if ((${#chosen[@]} == 0)); then chosen=("${routes[@]}"); fi
  for route in "${chosen[@]}"; do
    [[ " ${routes[*]} " == *" $route "* ]] || fail "there is no package '$route'. There are: ${routes[*]}"
  done
  use_packaging
  git diff --quiet HEAD || say "changes that are not committed are left out"
  dev_browser
  export LUSINE_PARTS=$PWD/build/share/lusine
  mkdir -p build/packages
  for route in "${chosen[@]}"; do
    work=$(mktemp -d)
    say "package: $route, in $work"
    git clone --quiet . "$work/source"
    "install_$route" "$work/source" "$work/installed" "$PWD/build/packages"
    rm -rf "$work/source" "$work/channel"
    try_installed "$work/installed"
    rm -rf "$work"
    say "package: $route works"
  done
}
