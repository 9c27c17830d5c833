#!/usr/bin/env bash
# Checks deploy/ as far as that is possible without a cluster. The argument is the project's
# version.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

version=${1:?the version of the project}

render() { kubectl kustomize "$ROOT/deploy/$1"; }

test_each_mode_runs_this_version_in_that_mode() {
  local mode manifests
  for mode in manage coexist observe shadow; do
    manifests=$(render "$mode")
    expect_contains "$manifests" "- --mode=$mode"
    expect_contains "$manifests" "image: localhost/deployment-controller:$version"$'\n'
  done
}

test_manage_needs_no_deployment_controller_to_start() {
  local kinds
  kinds=$(render manage | grep '^kind:')
  expect_contains "$kinds" StatefulSet
  [[ $kinds != *Deployment* ]] || fail "nothing would start its Deployment"
}

test_monitoring_renders() { expect_contains "$(render monitoring)" "kind: ServiceMonitor"; }

test_the_runbook_has_each_alert_and_each_reason_of_a_stall() {
  local alerts reasons name
  alerts=$(awk '$2 == "alert:" { print $3 }' "$ROOT/deploy/monitoring/alerts.yaml")
  for name in $alerts; do
    expect_contains "$(<"$ROOT/deploy/monitoring/alerts.yaml")" "runbook_url: docs/runbook.md#${name,,}"
  done
  # The first column of the manual's table of reasons.
  reasons=$(sed --quiet '/^### The Stalled condition/,/^## /p' "$ROOT/docs/reference.md" |
    grep '^| `' | cut --delimiter '|' --fields 2 | grep --only-matching '[A-Z][A-Za-z]*')
  expect_contains "$reasons" CrashLoopBackOff
  for name in $alerts $reasons; do
    grep --quiet --line-regexp "### $name" "$ROOT/docs/runbook.md" || fail "the runbook lacks $name"
  done
}

# This is the overlay that docs/install.md shows.
test_an_overlay_names_the_image() {
  cp --recursive "$ROOT/deploy" .
  install -D -m 644 /dev/stdin overlay/kustomization.yaml <<'YAML'
resources:
  - ../deploy/manage
images:
  - name: localhost/deployment-controller
    newName: registry.example.com/deployment-controller
YAML
  expect_contains "$(kubectl kustomize overlay)" "image: registry.example.com/deployment-controller:$version"
}

run_tests
