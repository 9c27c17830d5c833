#!/usr/bin/env bash
# Tests those functions of hack/lib in which a run of the local cluster would seldom reveal a bug.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"
source "$ROOT/hack/lib/settings.sh"
source "$ROOT/hack/lib/process.sh"

RUN_DIR=.

test_a_process_that_ended_before_it_was_recorded_is_not_running() {
  true &
  wait $!
  echo "$! " >brief.pid
  if process::is_running brief; then fail "it counts as running, so stopping it would never end"; fi
}

test_a_later_process_with_the_same_number_is_not_stopped() {
  sleep 120 &
  echo "$! 1" >earlier.pid
  process::stop earlier
  process::start_time $! >/dev/null || fail "it was stopped"
}

test_the_ports_that_are_found_avoid_those_that_were_given() {
  # shellcheck disable=SC2317 # Called by settings::choose_ports.
  platform::port_is_taken() { false; }
  API_SECURE_PORT=8080 ETCD_PORT=8079 METRICS_PORT=
  settings::choose_ports
  expect_contains "$METRICS_PORT $ETCD_PEER_PORT" "8081 8082"
}

test_the_latest_build_is_the_one_made_last() {
  fake_program build/release/bin/program true
  fake_program build/test/bin/program true
  touch --date=yesterday build/test/bin/program
  expect_contains "$(ROOT=$PWD build::latest program)" /release/
  touch --date=tomorrow build/test/bin/program
  expect_contains "$(ROOT=$PWD build::latest program)" /test/
  if ROOT=$PWD build::latest absent; then fail "it found what was never built"; fi
}

test_the_scripts_find_the_checkout_under_cdpath() {
  cd "$ROOT" || exit
  expect_contains "$(CDPATH=. hack/local-up-cluster.sh -h)" Usage
}

run_tests
