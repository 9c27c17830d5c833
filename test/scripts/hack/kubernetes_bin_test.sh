#!/usr/bin/env bash
# Tests where hack/kubernetes-bin.sh finds Kubernetes' programs.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

# fake_release FOLDER VERSION
fake_release() {
  local program
  for program in "${KUBE_CONTROL_PLANE_PROGRAMS[@]}"; do
    fake_program "$1/$program" "echo Kubernetes v$2"
    sha256sum <"$1/$program" | cut -c -64 >"$1/$program.sha256"
  done
}

# Serves one release as the official site lays it out.
publish() {
  RELEASE=site/v$1/bin/$(platform::detect)
  fake_release "$RELEASE" "$1"
  echo "v$1" >"site/stable-${1%.*}.txt"
  serve site
}

# Runs the script with a PATH that has only ./path and its own tools: no Kubernetes, and no conda.
kubernetes_bin() {
  local tool
  mkdir -p tools
  for tool in bash chmod curl dirname flock mkdir mv rm sha256sum uname; do
    ln -sf "$(command -v "$tool")" tools/
  done
  env -i "PATH=$PWD/path:$PWD/tools" "KUBE_CACHE_DIR=$PWD/cache" \
    "KUBE_RELEASE_URL=http://127.0.0.1:$PORT" "$@" "$ROOT/hack/kubernetes-bin.sh"
}

expect_version() { expect_contains "$("$1/kube-apiserver" --version)" "v$2"; }

test_downloads_once() {
  publish "$KUBE_DEFAULT_VERSION"
  expect_version "$(kubernetes_bin)" "$KUBE_DEFAULT_VERSION"
  rm -r site/*
  expect_version "$(kubernetes_bin)" "$KUBE_DEFAULT_VERSION"
}

test_a_relative_cache_gives_a_folder_fit_for_path() {
  publish "$KUBE_DEFAULT_VERSION"
  expect_contains "$(kubernetes_bin KUBE_CACHE_DIR=here)" "$PWD/here/"
}

test_a_minor_version_means_its_latest_release() {
  publish 1.31.7
  expect_version "$(kubernetes_bin KUBE_VERSION=1.31)" 1.31.7
}

test_keeps_nothing_of_a_download_with_a_wrong_checksum() {
  publish "$KUBE_DEFAULT_VERSION"
  echo damage >>"$RELEASE/kubectl"
  expect_refusal "kubectl does not match its published checksum" kubernetes_bin
  [[ -z $(find cache -name 'kubectl*') ]] || fail "the damaged file was kept"

  fake_release "$RELEASE" "$KUBE_DEFAULT_VERSION"
  [[ -x $(kubernetes_bin)/kubectl ]] || fail "a second try did not complete the set"
}

test_refuses_a_download_without_a_checksum() {
  publish "$KUBE_DEFAULT_VERSION"
  rm "$RELEASE/kube-apiserver.sha256"
  expect_refusal "could not download http://127.0.0.1:$PORT/" kubernetes_bin
  [[ -z $(find cache -name 'kube-apiserver*') ]] || fail "the unchecked file was kept"
}

test_prefers_path_unless_another_version_is_asked_for() {
  publish 1.3.0
  fake_release path 1.33.2
  expect_version "$(kubernetes_bin)" 1.33.2
  expect_version "$(kubernetes_bin KUBE_VERSION=1.33)" 1.33.2
  expect_version "$(kubernetes_bin KUBE_VERSION=1.3)" 1.3.0
}

test_prefers_conda_and_downloads_when_it_fails() {
  publish 1.32.1
  fake_release packaged/bin 1.32.0
  fake_program path/micromamba "exit 1"
  expect_version "$(kubernetes_bin KUBE_VERSION=1.32)" 1.32.1

  rm -r cache
  fake_program path/micromamba "$(command -v cp) -r '$PWD/packaged' '$PWD/cache/kubernetes-1.32'"
  expect_version "$(kubernetes_bin KUBE_VERSION=1.32)" 1.32.0
}

run_tests
