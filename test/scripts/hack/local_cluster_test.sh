#!/usr/bin/env bash
# Runs hack/local-up-cluster.sh for real, with the programs in the given folder.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

binaries=$(realpath "${1:?the folder of deployment-controller and sim-kubelet}")

is_up_or_has_ended() { grep '^export KUBECONFIG=' output || ! kill -0 "$cluster"; }

# start [VARIABLE=VALUE...] starts the cluster as a user would, and runs the export lines that it
# prints.
start() {
  : >output
  env --default-signal=INT "$@" "$ROOT/hack/local-up-cluster.sh" -o "$binaries" &>>output &
  cluster=$!
  eventually is_up_or_has_ended
  grep --quiet '^export KUBECONFIG=' output || fail "it did not start: $(<output)"
  eval "$(grep '^export ' output)"
}

expect_image() { expect_contains "$(kubectl get deployment web --output wide)" "$1"; }

# expect_flags COMPONENT FLAGS
expect_flags() {
  local pid
  read -r pid _ <"$CERT_DIR/run/$1.pid"
  expect_contains "$(tr '\0' ' ' <"/proc/$pid/cmdline")" "$2"
}

# Every component has CERT_DIR in its arguments.
expect_nothing_left() {
  local process arguments
  for process in /proc/[0-9]*; do
    mapfile -d '' arguments 2>/dev/null <"$process/cmdline" || continue
    [[ ${arguments[*]} != *"$CERT_DIR"* ]] || fail "left behind: ${arguments[0]}"
  done
}

expect_a_claim_to_bind() {
  kubectl apply --filename "$ROOT/hack/node/claim.yaml"
  kubectl wait job/count --for=condition=Complete --timeout=60s
  expect_contains "$(kubectl get persistentvolumeclaim data)" Bound
  kubectl delete --filename "$ROOT/hack/node/claim.yaml"
  kubectl wait persistentvolumes --all --for=delete --timeout=60s
}

# The plan needs the role for tests, the Job controller, and a pod that ends.
expect_a_failing_job_to_abort() {
  kubectl create cronjob smoke --image=localhost/smoke:job-fails --schedule=@yearly
  kubectl patch cronjob smoke --patch '{"spec": {"suspend": true, "jobTemplate": {"spec": {"backoffLimit": 0}}}}'
  kubectl annotate cronjob smoke deployment-controller.io/test=true
  kubectl annotate deployment web 'deployment-controller.io/canary=1 job/smoke'
  kubectl set image deployment/web web=localhost/web:3
  kubectl wait deployment/web --timeout=60s \
    '--for=jsonpath={.status.conditions[?(@.type=="deployment-controller.io/LastFailure")].reason}=TestFailed'
}

# This one test checks many things, because each start of a cluster takes seconds.
test_a_rollout_survives_a_restart() {
  export CERT_DIR="$PWD/with space" KUBECACHEDIR=$PWD/kubectl PRESERVE_ETCD=true REUSE_CERTS=true
  API_SECURE_PORT=$(unused_port) METRICS_PORT=$(unused_port) ETCD_PORT=$(unused_port)
  export API_SECURE_PORT METRICS_PORT ETCD_PORT

  start LOG_LEVEL=2 LOG_SPEC=reflector=3 FEATURE_GATES=AllAlpha=false
  expect_flags kube-apiserver "--v=2 --vmodule=reflector=3 --feature-gates=AllAlpha=false"
  expect_flags deployment-controller "--v=2 --vmodule=reflector=3 --kubeconfig"
  kubectl create deployment web --image=localhost/web:1 --replicas=3
  kubectl rollout status deployment/web --timeout=60s
  kubectl set image deployment/web web=localhost/web:2
  kubectl rollout status deployment/web --timeout=60s
  expect_contains "$(kubectl get deployment web --show-managed-fields --output yaml)" \
    "manager: deployment-controller"
  expect_refusal no kubectl --kubeconfig "$CERT_DIR/deployment-controller.kubeconfig" auth can-i get secrets
  kubectl --kubeconfig "$CERT_DIR/deployment-controller.kubeconfig" auth can-i create configmaps
  expect_a_claim_to_bind
  cp "$CERT_DIR/ca.crt" first-ca.crt
  kill -INT "$cluster"
  wait "$cluster"
  expect_nothing_left

  start START_MODE=nokubelet
  local control_plane=$cluster
  cmp first-ca.crt "$CERT_DIR/ca.crt"
  expect_image localhost/web:2
  start START_MODE=kubeletonly ENABLE_DAEMON=true
  wait "$cluster"
  kubectl rollout undo deployment/web
  kubectl rollout status deployment/web --timeout=60s
  expect_image localhost/web:1
  expect_a_failing_job_to_abort

  # The script that watches the control plane notices that it has been stopped.
  "$ROOT/hack/local-down-cluster.sh"
  if wait "$control_plane"; then fail "the end of a component went unnoticed"; fi
  expect_nothing_left
}

test_with_prometheus_the_printed_commands_show_a_bad_version_taken_back() {
  export CERT_DIR=$PWD/cluster KUBECACHEDIR=$PWD/kubectl
  start ENABLE_PROMETHEUS=true "API_SECURE_PORT=$(unused_port)" "METRICS_PORT=$(unused_port)" \
    "ETCD_PORT=$(unused_port)" "PROMETHEUS_PORT=$(unused_port)"
  eventually grep 'explain web --watch' output
  sed --quiet '/^kubectl create/,$p' output >commands
  expect_refusal 'The check "error-rate < 1%" failed' timeout 120 bash -e commands
  expect_contains "$(curl --silent --noproxy '*' \
    "$(sed --quiet 's/^Prometheus: //p' output)/api/v1/query?query=deployment_controller_checks_file_valid")" '"1"]'
  kill -INT "$cluster"
  wait "$cluster"
  expect_nothing_left
}

test_an_interrupted_start_fails_and_leaves_nothing() {
  export CERT_DIR=$PWD/cluster
  # An apiserver that never comes up keeps the script waiting at a known step.
  fake_program path/kube-apiserver "exec sleep 120"
  env --unset=KUBE_VERSION "PATH=$PWD/path:$PATH" ENABLE_DAEMON=true ETCD_DIR=data \
    "API_SECURE_PORT=$(unused_port)" "ETCD_PORT=$(unused_port)" \
    "$ROOT/hack/local-up-cluster.sh" -o "$binaries" &
  cluster=$!
  eventually grep kube-apiserver "$CERT_DIR/run/order"
  [[ -f data/member/made-by-local-up-cluster ]] || fail "the next start would not know this data"
  kill -TERM "$cluster"
  if wait "$cluster"; then fail "it reported success"; fi
  [[ ! -e data/member ]] || fail "etcd's data was kept"
  expect_nothing_left
}

run_tests
