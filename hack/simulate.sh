#!/usr/bin/env bash
# Builds the simulator with optimization, and runs the controller's logic through seeded histories.
#
#   hack/simulate.sh                 One million histories
#   hack/simulate.sh COUNT [FIRST]   COUNT histories, from the seed FIRST
#   hack/simulate.sh --survey COUNT [FIRST]  The same, but counts the failures by rule
#   hack/simulate.sh --replay SEED [COUNT]   Prints the transcript of one history, or of COUNT

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_TEST[@]}"
cmake -S "$ROOT" --preset release -B "$ROOT/build/simulation" -DKUBE_BUILD_TESTS=ON >/dev/null
log::status "Building the simulator in build/simulation"
cmake --build "$ROOT/build/simulation" --parallel "${JOBS:-$(nproc)}" --target simulation_test >&2
exec "$ROOT/build/simulation/bin/simulation_test" "${@:-1000000}"
