#!/usr/bin/env bash
# Runs the example with which each guide opens, on a local cluster. The first argument is the folder
# of the programs. Any others are pages, such as docs/groups.md, to run in place of all.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

binaries=$(realpath "${1:?the folder of deployment-controller, kubectl-deploy and sim-kubelet}")
pages=("${@:2}")
((${#pages[@]})) ||
  pages=(README.md docs/{canaries,checks,commands,configuration,groups,notifications,pipelines,recovery,traffic}.md)

test_each_guide_opens_with_an_example_that_works() {
  # The daemon reads this file again once an example has written it.
  echo 'sinks: {placeholder: {format: slack, urlFile: shop}}' >sinks.yaml
  echo "http://127.0.0.1:$(unused_port)" >shop
  start_local_cluster "$binaries" ENABLE_PROMETHEUS=true "PROMETHEUS_PORT=$(unused_port)" \
    "CONTROLLER_FLAGS=--notifications-file=$PWD/sinks.yaml"
  ln --symbolic "$ROOT/deploy" deploy
  PATH=$binaries:$PATH "$ROOT/test/scripts/docs/run_examples.py" "${pages[@]/#/$ROOT/}"
}

# shellcheck disable=SC2119 # No programs beyond the control plane.
kubernetes::use
run_tests
