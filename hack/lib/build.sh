# shellcheck shell=bash
# Builds with CMake's presets, and finds what an earlier build made.

build::configure() { cmake -S "$ROOT" --preset "$1" >/dev/null; }

# build::targets PRESET [TARGET...] builds into build/PRESET; with no target, everything.
build::targets() {
  local preset=$1
  shift
  log::status "Building ${*:-everything} in build/$preset"
  build::configure "$preset"
  # With paths relative to the checkout, ccache can share objects between presets and checkouts.
  CCACHE_BASEDIR=$ROOT \
    cmake --build "$ROOT/build/$preset" --parallel "${JOBS:-$(nproc)}" --target "${@:-all}" >&2
}

# Unless DAEMON_PROGRAM names a daemon, builds the one that users build, and names that.
build::daemon_to_measure() {
  [[ -z ${DAEMON_PROGRAM:-} ]] || return 0
  build::targets release deployment-controller
  export DAEMON_PROGRAM=$ROOT/build/release/bin/deployment-controller
}

# Prints the most recently built copy of a program, or fails.
build::latest() {
  local candidate latest=
  for candidate in "$ROOT"/build/*/bin/"$1"; do
    if [[ -x $candidate && $candidate -nt $latest ]]; then latest=$candidate; fi
  done
  [[ -n $latest ]] && echo "$latest"
}
