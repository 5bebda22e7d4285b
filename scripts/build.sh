# shellcheck shell=bash
# Building, testing and benchmarking.

# Ninja's own choice ignores a container's share of the cores.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# The parts that read users' text.
sanitized_parts=(units syntax io check)

# configure PRESET FOLDER starts afresh if the folder was made for another compiler or has been moved.
configure() {
  local preset=$1 cache=$2/CMakeCache.txt
  if [[ -e $2/build.ninja ]] && grep -qx "CMAKE_CXX_COMPILER:[A-Z]*=$CXX" "$cache" &&
    grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$(pwd -P)" "$cache"; then
    return
  fi
  cmake --preset "$preset" --fresh --log-level=WARNING
}

build_targets() {
  configure default build
  cmake --build build --target "$@"
}

# ./lusine compares sources with the stamp. It has the time at which the build began, so an edit made meanwhile counts.
build_program() {
  touch build/.building
  build_targets lusine "$@"
  mv build/.building build/.built
}

dev_build() {
  if (($# == 0)); then
    exclusively build/.lock build_program
  else
    exclusively build/.lock build_targets "$@"
  fi
}

build_browser() (
  local folder=$1
  export PATH=$LUSINE_EMSCRIPTEN/bin:$PATH
  unset CC CXX CMAKE_PREFIX_PATH
  [[ -e $folder/share/lusine/rigid.wasm ]] || say "building rigid bodies for pages, which takes a few minutes once"
  [[ -e $folder/browser/build.ninja ]] ||
    emcmake cmake -G Ninja -S browser -B "$folder/browser" --log-level=WARNING \
      -DLUSINE_INCLUDES="$LUSINE_ENV/include" -DLUSINE_PARTS="$folder/share/lusine"
  cd "$folder/browser" || exit
  ninja --quiet -j "$CMAKE_BUILD_PARALLEL_LEVEL"
)

# dev_browser [FOLDER] says nothing if there is nothing to do.
dev_browser() {
  local folder=${1:-$PWD/build}
  use_emscripten || fail "rigid bodies for pages are built with Emscripten, which needs micromamba, mamba or conda"
  exclusively "$folder/.browser.lock" build_browser "$folder"
}

run_tests() { ctest --test-dir "$1" --tests-regex "$2" --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --output-on-failure \
  --timeout 900 --no-tests=error "${@:3}"; }

can_test_page() {
  { [[ -n ${LUSINE_CHROMIUM:-} ]] || has chromium || has chromium-browser || has google-chrome; } &&
    (($(node --print 'parseInt(process.versions.node)') >= 20))
}

can_test_firefox() {
  { [[ -n ${LUSINE_FIREFOX:-} ]] || has firefox-esr || has firefox; } && has xvfb-run &&
    [[ -d $LUSINE_ENV/share/vulkan/icd.d ]]
}

test_with_sanitizers() {
  local pattern=$1 part parts=()
  for part in "${sanitized_parts[@]}"; do
    if [[ -d tests/$part && $part =~ $pattern ]]; then parts+=("$part"); fi
  done
  if ((${#parts[@]} == 0)); then return; fi
  configure sanitize build-sanitize
  cmake --build build-sanitize --target "${parts[@]/%/_test}"
  run_tests build-sanitize "^($(IFS='|' && echo "${parts[*]}"))\$"
}

build_tests() {
  configure default build
  cmake -B build -DLUSINE_PYTHON="$LUSINE_PYTHON" --log-level=WARNING
  build_program tests
}

dev_test() {
  local pattern=${1:-.} without=()
  use_python || say "leaving out the Python tests, which need micromamba, mamba or conda"
  if ! can_test_page; then
    say "leaving out the page's tests, which need Chromium and Node.js 20"
    without=(--exclude-regex '^page')
  elif ! can_test_firefox; then
    say "leaving out the page's tests in Firefox, which need it, xvfb-run and the environment's Vulkan driver"
    without=(--exclude-regex '^page.firefox$')
  fi
  exclusively build/.lock build_tests
  # Here, so that no test has to wait for it.
  if use_emscripten; then dev_browser; fi
  # The software Vulkan driver complains without it.
  export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}
  run_tests build "$pattern" "${without[@]}"
  test_with_sanitizers "$pattern"
}

dev_fuzz() {
  is_installed environment.yml "$LUSINE_ENV" || fail "the fuzzer needs the Clang of environment.yml: install micromamba"
  dev_build
  CC=$LUSINE_ENV/bin/clang CXX=$LUSINE_ENV/bin/clang++ configure fuzz build-fuzz
  cmake --build build-fuzz --target fuzz
  python3 fuzz/run.py "$@"
}

dev_bench() {
  local names=("$@") known name failed=()
  mapfile -t known < <(find bench -mindepth 2 -maxdepth 2 -name run -printf '%h\n' | cut -d/ -f2 | sort)
  if ((${#names[@]} == 0)); then names=("${known[@]}"); fi
  for name in "${names[@]}"; do
    [[ -x bench/$name/run ]] || fail "there is no benchmark '$name'. There are: ${known[*]}"
  done
  use_peers
  use_python
  # Configured again, since CMake may have looked for the peers before they were there.
  exclusively build/.lock build_program
  cmake -B build --log-level=WARNING
  dev_build benchmarks
  for name in "${names[@]}"; do
    printf '\n== %s\n' "$name"
    "bench/$name/run" || failed+=("$name")
  done
  ((${#failed[@]} == 0)) || fail "these benchmarks failed: ${failed[*]}"
}
