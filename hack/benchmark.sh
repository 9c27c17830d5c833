#!/usr/bin/env bash
# Measures the daemon beside kube-controller-manager's Deployment controller, on a control plane of
# its own. Prints a Markdown table and draws a chart. docs/maintainers/benchmarks.md has the method.
#
#   hack/benchmark.sh [FLAG...]                 About twenty minutes on two cores
#   hack/benchmark.sh --update-docs [FLAG...]   Also puts the results into docs/performance.md
#   hack/benchmark.sh micro [FLAG...]           The microbenchmarks, with Google Benchmark's flags
#
#   --deployments=300 --rollouts=20 --crowd=100 --plans=300 --aborts=60
#                   The scenarios' sizes; 0 leaves one out
#   --rounds=3
#
#   DAEMON_PROGRAM  The deployment-controller to measure, in place of this checkout's.

source "$(dirname "${BASH_SOURCE[0]}")/lib/init.sh"

OUTPUT=$ROOT/build/benchmark

run_micro() {
  build::targets benchmark benchmark_micro
  "$OUTPUT/bin/benchmark_micro" "$@"
}

run_comparison() {
  build::daemon_to_measure
  build::targets benchmark benchmark_compare sim-kubelet
  # shellcheck disable=SC2119 # No programs beyond the control plane.
  kubernetes::use
  traefik::use
  "$OUTPUT/bin/benchmark_compare" "$@" --chart="$OUTPUT/comparison.svg" | tee "$OUTPUT/comparison.md"
  log::status "The chart is $OUTPUT/comparison.svg"
}

# Replaces the text between the two "results" comments in docs/performance.md.
update_docs() {
  local page=$ROOT/docs/performance.md
  {
    sed '/^<!-- results -->$/q' "$page"
    printf '\n%s\n' "Measured with \`hack/benchmark.sh${*:+ $*}\`." "$(<"$OUTPUT/comparison.md")"
    echo
    sed -n '/^<!-- end of results -->$/,$p' "$page"
  } >"$OUTPUT/performance.md"
  cp "$OUTPUT/performance.md" "$page"
  cp "$OUTPUT/comparison.svg" "$ROOT/docs/performance.svg"
}

if [[ ${1:-} == --help || ${1:-} == -h ]]; then
  sed -n '2,/^$/s/^# \?//p' "${BASH_SOURCE[0]}"
  exit
fi
packages::ensure "${PACKAGES_BUILD[@]}" "${PACKAGES_CLUSTER[@]}" "${PACKAGES_TEST[@]}"
case ${1:-} in
  micro) run_micro "${@:2}" ;;
  --update-docs)
    run_comparison "${@:2}"
    update_docs "${@:2}"
    ;;
  *) run_comparison "$@" ;;
esac
