#!/usr/bin/env bash
# Puts the daemon through rollouts, deletions and relists on a real control plane, and fails if its
# memory, descriptors, threads or metric series grow.
#
#   hack/soak.sh                    Twenty minutes of the release build
#   hack/soak.sh PATH               The same with another deployment-controller
#   SOAK_DURATION=8h hack/soak.sh

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"
source "$ROOT/hack/lib/long-test.sh"

long_test::prepare "$@"
# shellcheck disable=SC2119 # No programs beyond the control plane.
kubernetes::use
long_test::run Soak
