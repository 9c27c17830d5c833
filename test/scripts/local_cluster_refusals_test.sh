#!/usr/bin/env bash
# What hack/local-up-cluster.sh refuses before it starts anything.

source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

script=$ROOT/hack/local-up-cluster.sh

# up [VARIABLE=VALUE...], with no programs to run.
up() { env "CERT_DIR=$PWD/cluster" "API_SECURE_PORT=$(unused_port)" "$@" "$script" -o "$PWD"; }

test_help_names_every_setting() {
  local help name
  help=$("$script" -h)
  while read -r name; do
    expect_contains "$help" "$name"
  done < <(grep --only-matching --perl-regexp '\$\{\K[A-Z_]+(?=:[=-])' "$ROOT/hack/lib/settings.sh")
}

test_bad_arguments() {
  expect_refusal "unknown option -x" "$script" -x
  expect_refusal "-o needs a folder" "$script" -o
  expect_refusal "unexpected argument 'now'" "$script" now
}

test_bad_settings() {
  expect_refusal "START_MODE is 'some', but must be one of: all nokubelet" up START_MODE=some
  expect_refusal "REUSE_CERTS is 'yes'" up REUSE_CERTS=yes
  expect_refusal "LOG_LEVEL is 'high'" up LOG_LEVEL=high
  expect_refusal "API_SECURE_PORT is '65536'" up API_SECURE_PORT=65536
}

test_a_port_that_is_taken() {
  serve .
  expect_refusal "port $PORT is already in use" up "API_SECURE_PORT=$PORT"
  expect_refusal "set ETCD_PORT to another" up "ETCD_PORT=$PORT"
}

test_an_old_etcd() {
  fake_program path/etcd "echo etcd Version: 3.3.25"
  expect_refusal "is version 3.3.25, which is too old" up "PATH=$PWD/path:$PATH"
}

test_another_kind_of_machine() {
  fake_program path/uname "echo Darwin"
  expect_refusal "Darwin is not supported" up "PATH=$PWD/path:$PATH"
  # shellcheck disable=SC2016 # For the fake to expand.
  fake_program path/uname '[ "$1" = -s ] && echo Linux || echo mips'
  expect_refusal "mips is not supported" up "PATH=$PWD/path:$PATH"
}

test_a_node_without_a_cluster() {
  expect_refusal "start one with START_MODE=nokubelet" up START_MODE=kubeletonly
}

test_a_folder_without_the_daemon() {
  expect_refusal "there is no deployment-controller in $PWD" up
}

run_tests
