#!/usr/bin/env bash
# Runs the example with which each guide opens, on the cluster that docs/local-cluster.md starts. The
# first argument is the folder of the programs. Any others are pages, such as docs/groups.md, to run in
# place of all. The example of docs/install.md needs a real node, so hack/test-in-cluster.sh runs it.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

binaries=$(realpath "${1:?the folder of deployment-controller, kubectl-deploy and sim-kubelet}")
pages=("${@:2}")
((${#pages[@]})) || pages=(README.md docs/{canaries,checks,commands,configuration,gitops,groups,leaving}.md
  docs/{local-cluster,moving,notifications,pipelines,recovery,traffic}.md)

is_wanted() { [[ " ${pages[*]} " == *" $1 "* ]]; }

run_examples() { "$ROOT/test/scripts/docs/run_examples.py" "${@/#/$ROOT/}"; }

# local_cluster_command LINE prints that line of the page's example.
local_cluster_command() {
  awk '/^```$/ { exit } found; /^```sh$/ { found = 1 }' "$ROOT/docs/local-cluster.md" | sed --quiet "$1p"
}

# The working folder gets what the examples expect of a checkout, except that nothing is built.
prepare_the_folder() {
  ln --symbolic "$ROOT/deploy" "$ROOT/test/scripts/docs/shop" .
  fake_program hack/local-up-cluster.sh "exec ${ROOT@Q}/hack/local-up-cluster.sh -o ${binaries@Q} \"\$@\""
  fake_program hack/demo-releases.sh "exec ${ROOT@Q}/hack/demo-releases.sh \"\$@\""
  # The daemon reads this file again once an example has written it.
  echo 'sinks: {placeholder: {format: slack, urlFile: sinks/shop}}' >sinks.yaml
  install -D /dev/stdin sinks/shop <<<"http://127.0.0.1:$(unused_port)"
}

start_the_cluster() {
  local port
  for port in API_SECURE_PORT METRICS_PORT ETCD_PORT PROMETHEUS_PORT DASHBOARD_PORT; do export "$port=$(unused_port)"; done
  export CERT_DIR=$PWD/cluster KUBECACHEDIR=$PWD/kubectl CONTROLLER_FLAGS=--notifications-file=$PWD/sinks.yaml
  bash -c "exec env $(local_cluster_command 1)" &>cluster.log &
  await_local_cluster $!
  eval "$(grep '^export ' cluster.log)"
}

# This example lists all that is held in the cluster, so it cannot run beside the others.
leave_with_one_canary_held() {
  kubectl delete deployments --all --all-namespaces >/dev/null
  kubectl get namespace shop &>/dev/null || kubectl create namespace shop
  kubectl --namespace shop create deployment web --image=localhost/web:1 --replicas=2
  kubectl --namespace shop rollout status deployment/web --timeout=120s >/dev/null
  kubectl --namespace shop annotate deployment web 'deployment-controller.io/canary=1 manual'
  kubectl --namespace shop set image deployment/web web=localhost/web:2
  kubectl --namespace shop wait deployment/web --timeout=120s \
    '--for=jsonpath={.status.conditions[?(@.type=="deployment-controller.io/Canary")].reason}=AwaitingPromotion'
  run_examples docs/leaving.md
}

# The test of the dashboard in a browser looks at these releases in full.
fill_the_dashboard() {
  bash -c "$(local_cluster_command 2)"
  kubectl wait deployments --all-namespaces --selector demo=releases --field-selector metadata.namespace=shop \
    --for=condition=deployment-controller.io/Canary --timeout=120s
  curl --fail --silent --show-error --noproxy '*' --output /dev/null "$(sed --quiet 's/^Dashboard: //p' cluster.log)"
}

test_each_guide_opens_with_an_example_that_works() {
  local page together=()
  prepare_the_folder
  start_the_cluster
  for page in "${pages[@]}"; do [[ $page == docs/@(leaving|local-cluster).md ]] || together+=("$page"); done
  if ((${#together[@]})); then run_examples "${together[@]}"; fi
  if is_wanted docs/leaving.md; then leave_with_one_canary_held; fi
  if is_wanted docs/local-cluster.md; then fill_the_dashboard; fi
}

# shellcheck disable=SC2119 # No programs beyond the control plane.
kubernetes::use
helm::use
run_tests
