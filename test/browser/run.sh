#!/usr/bin/env bash
# Tests the dashboard in Chromium, on a local cluster with the programs in the given folder.
# SCREENSHOTS=FOLDER keeps a picture of each view there.

source "$(dirname "${BASH_SOURCE[0]}")/../scripts/harness.sh"
source "$ROOT/hack/lib/web.sh"

binaries=$(realpath "${1:?the folder of deployment-controller, kubectl-deploy and sim-kubelet}")
packages::ensure "${PACKAGES_BROWSER[@]}"
web::use
# shellcheck disable=SC2119 # No programs beyond the control plane.
kubernetes::use

test_the_dashboard() {
  start_local_cluster "$binaries" ENABLE_DASHBOARD=true ENABLE_PROMETHEUS=true \
    "DASHBOARD_PORT=$(unused_port)" "PROMETHEUS_PORT=$(unused_port)" CONTROLLER_FLAGS=--route-drain-time=1s
  "$ROOT/hack/demo-releases.sh"
  DASHBOARD=$(sed --quiet 's/^Dashboard: //p' cluster.log) PATH=$binaries:$PATH \
    node --test-reporter=spec "$ROOT/test/browser/dashboard.test.js"
}

run_tests
