# shellcheck shell=bash
# What the tests of the scripts share. A test defines functions named test_*, and calls run_tests.

source "$(dirname "${BASH_SOURCE[0]}")/../../hack/lib/init.sh"

fail() { log::fatal "$@"; }

# expect_contains TEXT PART
expect_contains() { [[ $1 == *"$2"* ]] || fail "expected '$2' in: $1"; }

# expect_refusal MESSAGE COMMAND...
expect_refusal() {
  local output
  if output=$("${@:2}" 2>&1); then fail "expected a refusal from: ${*:2}"; fi
  expect_contains "$output" "$1"
}

# eventually COMMAND... gives it two minutes to succeed.
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || fail "still failing: $*"
    sleep 0.1
  done
}

# Below the ports that the kernel hands out, which other tests may be given at any moment.
unused_port() { platform::free_port $((20000 + RANDOM % 10000)); }

# serve FOLDER serves it on loopback until the test ends, and sets PORT.
serve() {
  PORT=$(unused_port)
  python3 -m http.server --bind 127.0.0.1 --directory "$1" "$PORT" &>/dev/null &
  eventually platform::port_is_taken "$PORT"
}

# fake_program FILE BODY
fake_program() { install -D /dev/stdin "$1" <<<"#!/bin/sh"$'\n'"$2"; }

# start_local_cluster BINARIES [VARIABLE=VALUE...] runs a cluster until the test ends, and points
# kubectl and Helm at it.
start_local_cluster() {
  export CERT_DIR=$PWD/cluster KUBECONFIG=$PWD/cluster/admin.kubeconfig KUBECACHEDIR=$PWD/kubectl
  env "API_SECURE_PORT=$(unused_port)" "METRICS_PORT=$(unused_port)" "ETCD_PORT=$(unused_port)" \
    "${@:2}" "$ROOT/hack/local-up-cluster.sh" -o "$1" &>cluster.log &
  await_local_cluster $!
}

# await_local_cluster PROCESS waits for a hack/local-up-cluster.sh that writes to cluster.log.
await_local_cluster() {
  eventually has_started_or_ended "$1"
  grep --quiet '^export KUBECONFIG=' cluster.log || fail "the cluster did not start: $(<cluster.log)"
}

has_started_or_ended() { grep '^export KUBECONFIG=' cluster.log || ! kill -0 "$1"; }

end_background_jobs() {
  local pid
  for pid in $(jobs -p); do kill "$pid" 2>/dev/null || true; done
  wait
}

# Runs each test in a shell of its own, in an empty folder.
run_tests() {
  local name folder
  for name in $(compgen -A function test_); do
    echo "--- $name"
    folder=$(mktemp -d)
    (
      trap 'end_background_jobs; rm -rf "$folder"' EXIT
      cd "$folder" || exit
      "$name"
    )
  done
}
