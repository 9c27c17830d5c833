#!/usr/bin/env bash
# Feeds the daemon made-up clusters from a server on loopback, and fails if it writes anything or
# a cost is beyond its bound. It needs no Kubernetes. docs/maintainers/benchmarks.md has the figures.
#
#   hack/test-scale.sh           All of these
#   hack/test-scale.sh limit     Kubernetes' limit of 150,000 pods, with relists
#   hack/test-scale.sh plans     1,000 canary plans in a hold
#   hack/test-scale.sh growth    From 300 Deployments to 3,000
#   hack/test-scale.sh config    1,000 Deployments that release three ConfigMaps each
#   hack/test-scale.sh gigabyte  The same beside 1 GB of other ConfigMaps
#
#   DAEMON_PROGRAM  The deployment-controller to measure, in place of this checkout's.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_TEST[@]}"
build::daemon_to_measure
build::targets benchmark benchmark_scale
exec "$ROOT/build/benchmark/bin/benchmark_scale" "$@"
