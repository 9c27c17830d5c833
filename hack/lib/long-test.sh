# shellcheck shell=bash
# Runs the suites of test/e2e/long.
#
#   PRESET  The preset with which the suites are built. The default is test.

# long_test::prepare [DAEMON] installs and builds what they need. Without a path, the daemon is the
# release build.
long_test::prepare() {
  (($# <= 1)) || log::fatal "usage: $0 [PATH-OF-THE-DAEMON]"
  (($# == 0)) || [[ -f $1 && -x $1 ]] || log::fatal "$1 is not a program"

  packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_CLUSTER[@]}" "${PACKAGES_TEST[@]}"
  (($#)) || build::targets release deployment-controller
  build::targets "${PRESET:-test}" long_test
  DAEMON_PROGRAM=$(realpath "${1:-$ROOT/build/release/bin/deployment-controller}")
  export DAEMON_PROGRAM
}

long_test::run() { exec "$ROOT/build/${PRESET:-test}/bin/long_test" "--gtest_filter=$1.*"; }
