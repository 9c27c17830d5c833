#!/usr/bin/env bash
# Installs the chart with Helm on a local cluster, and checks what the apiserver makes of it. The pods
# are simulated; hack/test-in-cluster.sh runs real ones. The argument is the folder of the programs.

source "$(dirname "${BASH_SOURCE[0]}")/../harness.sh"

binaries=$(realpath "${1:?the folder of sim-kubelet}")
BUILT_IN=system:serviceaccount:kube-system:deployment-controller
DAEMON=system:serviceaccount:delivery:deployment-controller-daemon

# upgrade MODE [HELM_OPTION...]
upgrade() {
  helm upgrade --install release "$ROOT/deploy/chart" --namespace delivery --create-namespace \
    --set "mode=$1,image.repository=localhost/deployment-controller" "${@:2}"
}

# A simulated pod runs no program, so the hooks are left to chart_leave_test.sh.
# install_chart MODE [HELM_OPTION...]
install_chart() {
  upgrade "$@" --no-hooks >notes.txt
  expect_contains "$(<notes.txt)" "installed in $1 mode"
}

# expect_checks_before "MODE..." [HELM_OPTION...] names the modes to which an upgrade runs the hook.
expect_checks_before() {
  local mode rendered found=()
  for mode in manage coexist observe shadow; do
    rendered=$(upgrade "$mode" --dry-run=server "${@:2}")
    if [[ $rendered == *pre-upgrade* ]]; then found+=("$mode"); fi
  done
  [[ ${found[*]} == "$1" ]] || fail "the hook runs before '${found[*]}', and not before '$1'"
}

# may_write USER NAMESPACE
may_write() {
  kubectl --as "$1" --namespace "$2" create --dry-run=server --filename - <<'YAML'
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
YAML
}

is_fenced_out() { [[ $(may_write "$BUILT_IN" "$1" 2>&1) == *deployment-controller-fence* ]]; }

# is_served_at LEVEL PATH says whether the daemon's request for that path gets that priority level.
is_served_at() {
  local uid
  uid=$(kubectl get prioritylevelconfiguration "$1" --output 'jsonpath={.metadata.uid}')
  [[ $(kubectl --as "$DAEMON" get --raw "$2" -v=8 2>&1) == *"Prioritylevel-Uid: $uid"* ]]
}

check_fence() {
  local namespace
  kubectl create namespace shop
  kubectl label namespace shop delivery kube-system deployment-controller.io/managed=true
  eventually is_fenced_out shop
  may_write "$DAEMON" shop
  for namespace in delivery kube-system default; do may_write "$BUILT_IN" "$namespace"; done
}

check_priority() {
  [[ $(kubectl --namespace delivery get deployment deployment-controller --output json |
    jq '{apiVersion: "v1", kind: "Pod", metadata: {name: "daemon"}, spec: .spec.template.spec}' |
    kubectl --namespace delivery create --dry-run=server --filename - --output 'jsonpath={.spec.priority}') == 1000000000 ]] ||
    fail "the daemon's pods would have no priority"
  eventually is_served_at workload-high /apis/apps/v1/deployments
  eventually is_served_at leader-election \
    /apis/coordination.k8s.io/v1/namespaces/delivery/leases/deployment-controller
}

check_commands_role() {
  kubectl --namespace shop create rolebinding releasers --clusterrole deployment-controller-commands --user ada
  eventually kubectl --as ada --namespace shop auth can-i patch replicasets --subresource status
  kubectl --as ada get namespace shop
  expect_refusal Forbidden kubectl --as ada get namespace default
  expect_refusal no kubectl --as ada --namespace shop auth can-i patch replicasets
  expect_refusal no kubectl --as ada --namespace shop auth can-i patch deployments
  expect_refusal no kubectl --as ada --namespace shop auth can-i get configmaps
}

check_config_role() {
  expect_refusal no kubectl --as "$DAEMON" --namespace shop auth can-i get configmaps
  install_chart coexist --reuse-values --set 'config.enabled=true,config.namespaces={shop}'
  eventually kubectl --as "$DAEMON" --namespace shop auth can-i create configmaps
  expect_refusal no kubectl --as "$DAEMON" --namespace default auth can-i get configmaps
  expect_refusal no kubectl --as "$DAEMON" --namespace shop auth can-i get secrets

  install_chart coexist --reuse-values --set-json 'config.namespaces=[]'
  eventually kubectl --as "$DAEMON" auth can-i watch configmaps --all-namespaces
}

check_commands_role_is_aggregated() {
  local role
  for role in view edit admin; do
    kubectl --namespace shop create rolebinding "$role" --clusterrole "$role" --user "$role"
    eventually kubectl --as "$role" --namespace shop auth can-i list replicasets
  done
  for role in edit admin; do
    eventually kubectl --as "$role" --namespace shop auth can-i patch replicasets --subresource status
  done
  expect_refusal no kubectl --as view --namespace shop auth can-i patch replicasets --subresource status
}

drain() { kubectl drain local-node --timeout "$1"; }

# This one test checks many things, because each start of a cluster takes seconds.
test_every_mode_installs_and_leaves_nothing() {
  start_local_cluster "$binaries" CONTROLLER_MODE=none
  install_chart shadow
  install_chart observe --set dashboard.enabled=true
  expect_checks_before ""

  install_chart manage --wait --timeout 2m --set podDisruptionBudget.enabled=true
  eventually kubectl --namespace delivery wait poddisruptionbudget/deployment-controller \
    '--for=jsonpath={.status.disruptionsAllowed}=1'
  expect_refusal "disruption budget" drain 3s
  kubectl uncordon local-node
  install_chart manage --wait --timeout 2m
  drain 2m
  expect_checks_before "coexist observe shadow"

  install_chart coexist --set admissionPolicy.enabled=true,routes.enabled=true
  expect_checks_before "manage observe shadow" --set routes.enabled=true
  expect_checks_before "manage coexist observe shadow"
  check_fence
  check_priority
  check_commands_role
  check_commands_role_is_aggregated
  check_config_role

  helm uninstall release --namespace delivery --no-hooks
  eventually may_write "$BUILT_IN" shop
  [[ -z $(kubectl get --all-namespaces --output name --selector app.kubernetes.io/instance=release \
    validatingadmissionpolicies,validatingadmissionpolicybindings,flowschemas,priorityclasses,clusterroles,rolebindings,deployments,statefulsets) ]] ||
    fail "the release has left objects behind"
}

run_tests
